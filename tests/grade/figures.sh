#!/usr/bin/env bash
# shellcheck source=tests/grade/lib.bash
source "$(dirname "$0")/lib.bash"

test_feedback_shows_the_line_that_was_read() {
    script_lab
    put work/sim.sh 'echo stale reads 2; echo total reads 77'
    same '0 0 0' "$(marks lab work)"
    told "yours is 77, and ours is 2; yours was read from 'total reads 77'"
    same 'This case is hidden.' "$(jq -r '.tests[2].feedback' marks.json)"
}

test_a_trace_may_have_a_courses_own_layout() {
    needs_sandbox
    put lab/own '1 64 a' '0 100 b' '1 64 a'
    put lab/assignment.yaml "tasks:
- {name: Lab, kind: simulator, files: sim.sh, run: sh sim.sh, machine: {cache: 1K},
   columns: [core, address, op], radix: 10,
   ops: {a: read, b: write},
   counters: {misses: 'misses {}'}, cases: [{trace: own}]}"
    # In decimal the three share a line, so the write takes it from core 1.
    put work/sim.sh 'echo misses 3'
    same 1 "$(marks lab/assignment.yaml work)"
    sed -i 's/b: write/b: wirte/' lab/assignment.yaml
    refuses 'assignment.yaml:4:' grade lab/assignment.yaml work
}

run_tests "$@"
