#!/usr/bin/env bash
# shellcheck source=tests/grade/lib.bash
source "$(dirname "$0")/lib.bash"

test_faulty_rosters() {
    quiz 'draw: hits'
    put roster.csv id,name a,A ../b,B
    refuses "roster.csv:3: the id '../b'" quiz quiz.yaml --roster roster.csv -o out
    put roster.csv id,name a,A A,B
    refuses "roster.csv:3: the id 'A' is repeated" quiz quiz.yaml --roster roster.csv -o out
    [[ ! -e out ]] || fail "something was written"
}

run_tests "$@"
