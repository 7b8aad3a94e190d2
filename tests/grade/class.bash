# shellcheck shell=bash
# shellcheck source=tests/grade/lib.bash
source "$(dirname "${BASH_SOURCE[0]}")/lib.bash"

# usage: rows ARGUMENT...
# Prints each row's id and score, and leaves the gradebook in the file stdout.
rows() {
    grade "$@" --json >stdout 2>stderr || fail "status $?: $(cat stderr)"
    jq -r '[.students[] | "\(.id)=\(.score)"] | join(" ")' stdout
}

# usage: column NAME ID
column() {
    jq -r --arg id "$2" ".students[] | select(.id == \$id).$1" stdout
}

# Two sheets, worth 1 and 2 points.
two_sheets() {
    put lab.yaml 'name: Lab' 'tasks:' \
        '- {name: A, kind: answers, file: a.txt, questions: [{text: t, answers: {x: 1}}]}' \
        '- {name: B, kind: answers, file: b.txt, questions: [{text: t, answers: {x: 2}, points: 2}]}'
}

# usage: answer NUMBER FILE...
answer() {
    local file
    for file in "${@:2}"; do put "class/$file" "1.x: $1"; done
}
