#!/usr/bin/env bash
# shellcheck source=tests/grade/lib.bash
source "$(dirname "$0")/lib.bash"

test_missing() {
    script_lab
    put work/simulator.sh true
    same '0 0 0' "$(marks lab work)"
    told $'sim.sh is missing, or is not a plain file.\nThe submission has: simulator.sh'
    same '0 0 0' "$(marks lab nowhere)"
    ln -s ../lab/secret.trace work/sim.sh
    same '0 0 0' "$(marks lab work)"
    told 'not a plain file'
}

test_a_misnamed_program_is_found() {
    script_lab
    submit true
    mv work/sim.sh 'work/Sim (1).sh'
    put work/sim.txt 'my notes'
    same '1 1 2' "$(marks lab work)"
    told "'Sim (1).sh' was taken for sim.sh"
}

test_other_files_are_taken_but_never_the_assignments() {
    script_lab
    sed -i "s/files: sim.sh/&, also: ['*.trace']/" lab/assignment.yaml
    submit 'find . -name "*.trace"; exit'
    put work/own/mine.trace ''
    mv lab work
    same '0 1 2' "$(marks work/lab work)"
    same '| ./own/mine.trace' "$(jq -r '.tests[0].feedback' marks.json | grep '^|')"
}

run_tests "$@"
