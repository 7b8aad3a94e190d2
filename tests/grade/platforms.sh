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

# usage: handed_in STUDENT
# Their key, in the folder work, to a question that is drawn.
handed_in() {
    put lab/assignment.yaml 'secret: x' 'tasks: [{name: Q, kind: answers, questions: [{draw: amat}]}]'
    put work/answers.txt "$(cachesim quiz lab --student "$1" --as form --key)"
}

# usage: scored PLATFORM [OPTION...]
scored() {
    cachesim grade lab work --platform "$@" >results
    case $1 in
    vpl) sed -n 's/^Grade :=>>//p' results ;;
    autolab) tail -n 1 results | jq .scores.Q ;;
    *) jq '.score | round' results ;;
    esac
}

test_gradescope_says_whose_sheet_it_is() {
    as() {
        echo "{\"users\": [$1]}" >submission_metadata.json
        scored gradescope
    }
    handed_in 007
    put work/submission_metadata.json '{"users": [{"email": "007@example.edu"}]}'
    exits 0 grade lab work --platform gradescope --strict
    has 'this is a trial' "$(cat stderr)"
    put submission_metadata.json '{"users": ['
    refuses 'submission_metadata.json cannot be read' grade lab work --platform gradescope
    same 1 "$(as '{"email": "007@example.edu"}')"
    same 1 "$(as '{"email": "ana@example.edu", "sid": null}, {"email": "ben@example.edu", "sid": "007"}')"
    same 1 "$(cachesim grade lab work/answers.txt --platform gradescope | jq .score)"
    sed -i 's/^student: 007/student: 7/' work/answers.txt
    same 1 "$(scored gradescope)"
    same 0 "$(as '{"email": "ana@example.edu", "sid": ""}, {"email": "cy@example.edu"}')"
    has 'the questions of ana@example.edu, though the sheet says 7' "$(cat results)"
}

test_prairielearn_says_whose_sheet_it_is() {
    as() {
        put data/data.json "{\"params\": {$1}, \"submitted_answers\": {\"user\": {\"uid\": \"ben\"}}}"
    }
    local ana='{"uid": "ana@example.edu", "uin": null}' ben='{"uid": "ben@example.edu", "uin": "12"}'
    handed_in ben
    as '"user": null, "group": null'
    put work/data/data.json "{\"params\": {\"user\": $ben}}"
    refuses "copy 'user' and 'group'" grade lab work --platform prairielearn
    as "\"user\": $ana, \"group\": null"
    same 0 "$(scored prairielearn)"
    as "\"user\": $ben, \"group\": null"
    same 1 "$(scored prairielearn)"
    handed_in 12
    as "\"user\": null, \"group\": {\"members\": [$ana, $ben]}"
    same 1 "$(scored prairielearn)"
}

test_autolab_and_vpl_say_whose_sheet_it_is() {
    handed_in ben
    refuses 'AUTOLAB_EMAILS is not set' grade lab work --platform autolab
    same 0 "$(AUTOLAB_EMAILS=ana@example.edu scored autolab)"
    same 1 "$(AUTOLAB_EMAILS='ana@example.edu ben@example.edu' scored autolab)"
    refuses 'MOODLE_USER_EMAIL is not set' grade lab work --platform vpl
    same 0 "$(MOODLE_USER_EMAIL=ana@example.edu scored vpl)"
    same 1 "$(MOODLE_USER_EMAIL=Ben@example.edu scored vpl)"
    same 1 "$(MOODLE_USER_EMAIL=ana@example.edu scored vpl --student ben)"
}

test_fixed_questions_need_no_identity() {
    for platform in gradescope prairielearn autolab vpl; do
        exits 0 grade "$examples/tutorial" "$examples/tutorial/solution" --platform $platform --strict
    done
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

# usage: installs TASK-KEYS [ASSIGNMENT-KEY]
installs() {
    put lab/assignment.yaml "${2:-}" "tasks: [{name: Lab, $1}]"
    exits 0 grade lab --bundle gradescope
    unzip -p autograder.zip packages.txt | LC_ALL=C sort | xargs
}

test_the_bundle_installs_what_its_tasks_imply() {
    command -v unzip >/dev/null || skip "no unzip"
    local lab="kind: simulator, machine: direct, counters: {reads: '{}'}, cases: [{trace: t}]"
    put lab/t 'r 0'
    same '' "$(installs "$lab, files: a.c, also: ['*', '*.*', '*.[ch]'], build: make, run: ./a")"
    has "wrote autograder.zip; upload it to Gradescope, and set the autograder's points to 1" "$(cat stderr)"
    same 'g++' "$(installs "$lab, files: Makefile, also: ['*.c', '*.cpp'], build: make, run: ./a")"
    has 'the bundle installs g++' "$(cat stderr)"
    same 'g++ rustc' "$(installs "$lab, files: src/main.rs, also: ['*.h*'], run: ./a")"
    same 'clang-14 default-jdk python3' \
        "$(installs "$lab, files: A.java, build: [sh, -c, 'true&&clang++-14 b'], run: python3 a")"
    put lab/Makefile '# Not for java.' 'CC=clang'
    put lab/start '#!/usr/bin/env ruby' 'node = 1'
    same 'clang ruby' "$(installs "$lab, files: a.c, provide: [Makefile, start], run: ./start")"
    same '' "$(installs "$lab, files: a, run: guile a")"
    has 'does not install guile' "$(cat stderr)"
    same 'guile-3.0 openjdk-17-jdk' \
        "$(installs "$lab, files: A.java, run: guile a" 'packages: [openjdk-17-jdk, guile-3.0]')"
    same '' "$(grep install stderr || true)"
    for library in archive zstd lzma bz2; do
        has "lib$library-dev" "$(unzip -p autograder.zip setup.sh)"
    done
    lab='kind: kernel, flags: -O1, machine: direct, expect: ok, counter: misses, cases: [{full: 1, zero: 2}]'
    same 'g++-12 gcc-12' "$(installs "$lab, compiler: gcc-12, files: a.cpp")"
    same 'clang' "$(installs "$lab, compiler: clang++, files: a.cpp")"
}

test_the_bundle_holds_its_machines_or_is_refused() {
    command -v unzip >/dev/null || skip "no unzip"
    with() {
        put lab/assignment.yaml "tasks: [{name: Q, kind: answers, questions: [{steps: {seq: R1}, machine: $1}]}]"
    }
    local config='{cores: 2, caches: [{name: L1, size: 1K}], coherence: {protocol: '
    mkdir -p lab/wrong-a common
    cp "$top/configs/protocols/msi.yaml" common/p.yaml
    ln -s ../common/p.yaml lab/linked.yaml
    put lab/.machines/m.yaml "$config../linked.yaml}}"
    put lab/wrong-a/answers.txt
    with .machines/m.yaml
    exits 0 grade lab --bundle gradescope
    unzip -q autograder.zip -d source
    same './.machines/m.yaml ./assignment.yaml ./linked.yaml' \
        "$(cd source/assignment && find . -type f | LC_ALL=C sort | xargs)"
    (cd source && cachesim grade assignment)

    rm autograder.zip
    put lab/outward.yaml "$config../common/p.yaml}}"
    put own.yaml "${config}msi}}"
    for machine in ../own.yaml own.yaml "$PWD/own.yaml" lab/.machines/m.yaml ../lab/.machines/m.yaml \
        '{config: outward.yaml}' '{cache: 1K, protocol: common/p.yaml}'; do
        with "$machine"
        exits 0 grade lab
        refuses 'yaml:1: a bundle cannot hold' grade lab --bundle gradescope
    done
    [[ ! -e autograder.zip ]] || fail 'a bundle was written'

    script_lab
    mv lab/one.trace lab/wrong-path.trace
    sed -i 's/one.trace/wrong-path.trace/g; s/direct.yaml/direct/' lab/assignment.yaml
    exits 0 grade lab --bundle gradescope
    unzip -l autograder.zip assignment/wrong-path.trace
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
    if is_sanitized || ! dpkg -s pkg-config lib{dw,archive,zstd,lzma,bz2}-dev >/dev/null 2>&1; then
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
