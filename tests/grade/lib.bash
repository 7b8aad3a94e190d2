# shellcheck shell=bash
# shellcheck source=tests/cli/lib.bash
source "$(dirname "${BASH_SOURCE[0]}")/../cli/lib.bash"

export examples=$top/configs/assignments

# The checkout's own modes are open, which root refuses where it has no mount namespace.
grade() {
    if unshare --mount true 2>/dev/null; then cachesim grade "$@"; else cachesim grade --uncontained "$@"; fi
}

# usage: marks ASSIGNMENT SUBMISSION [OPTION...]
# Prints each test's score, and leaves the results in marks.json.
marks() {
    grade "$@" --json >marks.json
    jq -r '[.tests[].score | tostring] | join(" ")' marks.json
}

# usage: told FRAGMENT
told() {
    has "$1" "$(jq -r '.tests[].feedback, .remarks' marks.json)"
}

# usage: put FILE LINE...
put() {
    mkdir -p "$(dirname "$1")"
    printf '%s\n' "${@:2}" >"$1"
}

# usage: script_lab [LIMITS]
# A simulator in shell, worth 1 + 1 + 2 points, that must count reads; the last case is hidden.
# shellcheck disable=SC2120 # the limits are optional
script_lab() {
    needs_sandbox
    put lab/one.trace 'r 10' 'w 20' 'r 30'
    put lab/secret.trace 'r 5ec2e7'
    put lab/assignment.yaml "tasks:
- {name: Lab, kind: simulator, files: sim.sh, build: sh -n sim.sh, run: 'sh sim.sh {trace} {n}',
   machine: direct.yaml, counters: {reads: 'reads {}'}, limits: {${1:-}},
   cases: [{trace: one.trace, with: {n: 1}}, {trace: one.trace, with: {n: 2}},
           {trace: secret.trace, with: {n: 3}, hidden: true, name: classified, points: 2}]}"
}

# usage: submit COMMAND
# A right simulator for script_lab, which first runs the command in case 1.
submit() {
    put work/sim.sh "if [ \$2 = 1 ]; then $1; fi" "echo reads \$(grep -c ^r \$1)"
}

# usage: quiz QUESTION...
quiz() {
    put quiz.yaml 'secret: one' 'tasks:' '- name: Q' '  kind: answers' '  questions:' "${@/#/  - }"
}
