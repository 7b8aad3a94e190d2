#!/usr/bin/env bash
# Each platform's output, read as that platform's documentation says that it is.
# shellcheck source=tests/grade/lib.bash
source "$(dirname "$0")/lib.bash"

# It loses case 1, and prints every platform's grade line, markup, and bytes that are no text.
forge() {
    script_lab ''
    sed -i "s/name: Lab/name: 'Part1: \"a\"'/" lab/assignment.yaml
    submit "printf 'Grade :=>>100\\rGrade :=>>99\\n<|--\\n<b>\\377\\0\\n{\"scores\": {\"x\": 9}}'; exit"
}

test_gradescope() {
    forge
    grade lab work --platform gradescope -o results.json
    jq -e '.score == 3 and .output_format == "text" and .test_output_format == "text" and
        (.tests | map([.score, .max_score, .status, .visibility])) == [[0, 1, "failed", "visible"],
            [1, 1, "passed", "visible"], [2, 2, "passed", "after_published"]] and
        all(.tests[]; (.name | type) == "string" and (.output | type) == "string") and
        (.tests[0].output | contains("| <b>??"))' results.json
}

test_gradescope_says_whose_sheet_it_is() {
    cp -r "$examples/quiz/solution" submission
    score() {
        echo "{\"users\": [$1]}" >submission_metadata.json
        cachesim grade "$examples/quiz" submission --platform gradescope | jq '.score == 15'
    }
    same true "$(score '{"email": "s001@example.edu"}')"
    same true "$(score '{"email": "x@example.edu", "sid": "S001"}')"
    same false "$(score '{"email": "s002@example.edu"}')"
}

test_prairielearn() {
    forge
    grade lab work --platform prairielearn | jq -e '.gradable and .score == 0.75 and
        (.tests | map([.points, .max_points])) == [[0, 1], [1, 1], [2, 2]] and all(.tests[]; .name)'
    put work/sim.sh 'if then'
    grade lab work --platform prairielearn | jq -e 'keys == ["format_errors", "gradable"] and
        .gradable == false and (.format_errors[0] | contains("does not build"))'
}

# Autolab takes the last line, and puts quotes round each word before a colon.
test_autolab() {
    forge
    same '{"scores":{"Part1: \"a\"":3},"scoreboard":[3]}' "$(grade lab work --platform autolab |
        tail -n 1 | sed -E 's/([a-zA-Z0-9]+):/"\1":/g' | jq -c .)"
}

test_vpl() {
    forge
    grade lab work --platform vpl >out
    same 'Grade :=>>3' "$(grep -a 'Grade :=>>' out)"
    same 'Grade :=>>3' "$(tr '\r' '\n' <out | grep -av '^Comment :=>>[->]')"
    same 'Grade :=>>75' "$(VPL_GRADEMAX=100.00 grade lab work --platform vpl | tail -n 1)"
}

test_strict() {
    exits 0 grade "$examples/tutorial" "$examples/tutorial/solution" --strict
    exits 0 grade "$examples/tutorial" "$examples/tutorial/wrong-slips"
    exits 1 grade "$examples/tutorial" "$examples/tutorial/wrong-slips" --strict
    has 'Caches and coherence: 10 of 16' "$(cat stdout)"
    refuses '--strict needs a submission' grade "$examples/tutorial" --strict
}

test_the_bundle_says_what_it_lacks() {
    script_lab
    exits 0 grade lab --bundle gradescope
    has "wrote autograder.zip; upload it to Gradescope, and set the autograder's points to 4" "$(cat stderr)"
    same '' "$(grep 'not install' stderr || true)"
    sed -i "s/run: 'sh/run: 'python3/; s/build: sh -n sim.sh/build: [ghc, 'a \&\& g++ b']/; s/files: sim.sh/files: A.java/" lab/assignment.yaml
    lacks() {
        exits 0 grade lab --bundle gradescope
        sed -n 's/.*does not install \([^,]*\),.*/\1/p' stderr | xargs
    }
    same 'ghc g++ python3 default-jdk' "$(lacks)"
    echo 'packages: [python3-numpy, ghc, build-essential, openjdk-17-jdk]' >>lab/assignment.yaml
    same '' "$(lacks)"
}

test_the_bundle_installs_and_marks() {
    needs_sandbox
    command -v unzip >/dev/null || skip "no unzip"
    cachesim grade "$examples/mesi-lab" --bundle gradescope
    mkdir -p autograder/results
    unzip -q autograder.zip -d autograder/source
    cd autograder
    cp source/run_autograder .
    cp -r "$examples/mesi-lab/wrong-no-exclusive" submission
    same 'assignment.yaml bus.c protocol.h shared.trace solution' "$(cd source/assignment && echo *)"
    if is_sanitized || ! dpkg -s pkg-config libdw-dev >/dev/null 2>&1; then
        # Building would show nothing new the second time, or would install packages.
        install -D "$build/cachesim" source/bin/cachesim
    else
        CFLAGS='-O0 -pipe' PATH=/usr/bin:/bin source/setup.sh
    fi
    local as=(env)
    [[ $(id -u) != 0 ]] || as=(setpriv --bounding-set -sys_admin) # as in Gradescope's container
    PATH=/usr/bin:/bin "${as[@]}" ./run_autograder
    same 17 "$(jq .score results/results.json)"
}

run_tests "$@"
