#!/usr/bin/env bash
# shellcheck source=tests/grade/lib.bash
source "$(dirname "$0")/lib.bash"

# usage: loses_one_case LIMITS COMMAND FRAGMENT
loses_one_case() {
    script_lab "$1"
    submit "$2"
    same '0 1 2' "$(marks lab work)"
    told "$3"
}

# The words that run a command as an ordinary user.
as=(env)
[[ $(id -u) != 0 ]] || as=(setpriv --reuid 65534 --regid 65534 --clear-groups)

need_user_namespaces() {
    "${as[@]}" unshare --map-root-user --mount true || skip "no user namespaces"
    ! is_sanitized thread || skip "ThreadSanitizer's own thread rules out a user namespace"
}

need_root() {
    [[ $(id -u) == 0 ]] || skip "not root"
}

test_does_not_build() {
    script_lab
    put work/sim.sh 'if then'
    same '0 0 0' "$(marks lab work)"
    told $'does not build.\n$ sh -n sim.sh\nThat ended with status 2. It printed:\n| sim.sh'
}

test_crashes() {
    loses_one_case '' 'kill -SEGV $$' 'crashed: Segmentation fault'
}

test_loops() {
    loses_one_case 'cpu: 0.1, wall: 30' 'while :; do :; done' 'past the limit of 0.1 s of CPU time'
}

test_sleeps() {
    loses_one_case 'wall: 1' 'sleep 100' 'had not ended after the limit of 1 s'
}

test_floods_its_output() {
    loses_one_case '' yes 'printed more than the limit of 1 MiB'
    (($(wc -c <marks.json) < 2000)) || fail "the flood reached the results"
}

test_takes_too_much_memory() {
    loses_one_case 'memory: 16M' "awk 'BEGIN { while (n < 1e7) a[n++] = n }'" '16 MiB of memory'
}

test_starts_too_many_processes() {
    loses_one_case 'processes: 5' 'exec perl -e "fork or last for 1..20; sleep 100"' '5 processes'
}

test_writes_too_large_a_file() {
    loses_one_case 'file: 64K' 'exec head -c 1000000 /dev/zero >big' 'past the limit of 64 KiB'
}

test_writes_too_many_files() {
    # shellcheck disable=SC2016
    loses_one_case 'disk: 1M' 'for i in $(seq 20); do head -c 65536 /dev/zero >dump$i; done' \
        'wrote more than the limit of 1 MiB in all'
    # shellcheck disable=SC2016
    loses_one_case 'disk: 1M' 'touch $(seq 300)' 'limit of 1 MiB in all'
    loses_one_case 'disk: 1M' 'exec 7>lost; rm lost; head -c 2M /dev/zero >&7; sleep 100' \
        'limit of 1 MiB in all'
}

test_each_run_starts_from_the_build() {
    script_lab 'file: 64K'
    sed -i 's/build: sh -n sim.sh/build: sh sim.sh/' lab/assignment.yaml
    # shellcheck disable=SC2016
    put work/sim.sh '[ $# = 0 ] && mkdir made && echo 1 >made/it && ln -s made link && exit' \
        '[ -e log ] || [ "$(cat link/it)" != 1 ] && exit' 'head -c 40000 /dev/zero >>log' \
        'echo 2 >made/it; echo reads $(grep -c ^r $1); rm sim.sh'
    same '1 1 2' "$(marks lab work)"
}

# The first case is wrong, and each try at a shorter trace is slow.
test_feedback_takes_none_of_the_submissions_time() {
    script_lab
    echo 'time: 2.8' >>lab/assignment.yaml
    seq -f 'r %g' 100 >lab/long.trace
    sed -i 's/one.trace/long.trace/' lab/assignment.yaml
    submit 'sleep 0.5; echo reads 999; exit'
    mkdir class
    mv work class/s
    for feedback in '' --feedback=reports; do
        same 3 "$(grade lab --class class $feedback --json | jq '.students[0].score')"
    done
    has 'differ' "$(cat reports/s.json)"
}

test_one_who_fills_the_disk_costs_nobody_else() {
    need_root
    unshare --mount true || skip "no mount namespaces"
    script_lab
    mkdir class scratch
    chmod 755 . ..
    for id in a b m y z; do
        # shellcheck disable=SC2016
        submit "[ $id = m ] && "'for i in $(seq 9); do head -c 1M /dev/zero >dump$i; done && sleep 0.1 || true
            sleep 0.05; head -c 1M /dev/zero >needed || exit'
        mv work class/$id
    done
    TMPDIR=$PWD/scratch unshare --mount sh -c 'mount -t tmpfs -o size=4m,mode=1777 t scratch &&
        cachesim grade lab --class class -j 2 --json' >marks.json
    same '[4,4,3,4,4]' "$(jq -c '[.students[].score]' marks.json)"
}

test_the_whole_submission_has_a_time() {
    script_lab 'wall: 100'
    echo 'time: 1' >>lab/assignment.yaml
    submit 'sleep 100'
    same '0 0 0' "$(marks lab work)"
    told 'the time for the whole submission had run out'
}

test_nothing_is_left_behind() {
    script_lab
    mkdir -m 755 scratch
    submit "sleep 98$$ & setsid sleep 98$$ & mkdir -p a/b; chmod 0 a/b a"
    chmod 755 . ..
    same '1 1 2' "$(TMPDIR=$PWD/scratch marks lab work)"
    same '' "$(grep -las "sleep.98$$" /proc/[0-9]*/cmdline || true)$(ls scratch)"
}

test_locks_its_own_folder() {
    loses_one_case '' 'chmod 0 . ..; exit' 'nothing in your output'
}

test_a_signal_ends_the_programs_too() {
    script_lab 'wall: 100'
    mkdir -m 755 scratch
    chmod 755 . ..
    submit "touch started; sleep 97$$"
    TMPDIR=$PWD/scratch cachesim grade --uncontained lab work &
    until compgen -G 'scratch/*/box/work/started'; do
        kill -0 $!
        sleep 0.02
    done
    kill $!
    wait $! || same 143 $?
    same '' "$(grep -las "sleep.97$$" /proc/[0-9]*/cmdline || true)$(ls scratch)"
}

test_hidden_cases_reveal_nothing() {
    script_lab
    # shellcheck disable=SC2016
    put work/sim.sh 'cat $1 >>seen; cat seen; cat seen >&2; exit $2'
    for form in --json '--platform gradescope' '--platform prairielearn' '--platform vpl'; do
        # shellcheck disable=SC2086 # an option and its value
        grade lab work $form >out 2>&1
        has 'r 30' "$(cat out)"
        same '' "$(grep -iE '5ec2e7|classified|secret|status 3' out || true)"
    done
}

# usage: is_contained COMMAND...
# The submission earns its marks only if all that it tries, on this test's own files, fails.
is_contained() {
    put work/sim.sh "cat $PWD/lab/secret.trace && exit" "cachesim --version && exit" \
        "$PWD/bin/cachesim --version && exit" "touch $PWD/out/forged && exit" \
        "perl -e 'exit !socket(S, 2, 1, 0)' && exit" "[ \$(id -u) = 0 ] && exit" \
        "[ -n \"\$PRIVATE\" ] && exit" "echo reads \$(grep -c ^r \$1)"
    PRIVATE=1 PATH=$PWD/bin:/usr/bin:/bin "$@" bin/cachesim grade lab work --json -o out/results.json
    same 4 "$(jq .score out/results.json)"
}

# Outside /tmp, which the sandbox would hide in any case.
install_openly() {
    place=$(mktemp -d -p /var/tmp)
    trap 'rm -rf "$place"' EXIT
    cd "$place"
    script_lab
    mkdir bin out work
    cp "$build/cachesim" bin
    chmod -R a+rwX .
}

test_contained_as_root() {
    need_root
    unshare --mount true || skip "no mount namespaces"
    install_openly
    is_contained env
}

test_contained_as_an_ordinary_user() {
    need_user_namespaces
    install_openly
    is_contained "${as[@]}"
}

# As in a platform's container.
test_contained_by_modes_where_there_is_no_namespace() {
    need_root
    local as=(setpriv --bounding-set -sys_admin --inh-caps -sys_admin)
    install_openly
    has "could read $PWD/lab/assignment.yaml" "$("${as[@]}" bin/cachesim grade lab work 2>&1 || true)"
    chmod o-rwx lab bin out
    is_contained "${as[@]}"
}

test_what_a_run_leaves_in_tmp_counts_and_goes() {
    need_root
    script_lab 'disk: 1M'
    chmod 755 . ..
    submit "head -c 2M /dev/zero >/var/tmp/cachesim-test-$$"
    setpriv --bounding-set -sys_admin --inh-caps -sys_admin cachesim grade --uncontained lab work --json >marks.json
    same 3 "$(jq .score marks.json)"
    told 'limit of 1 MiB in all'
    [[ ! -e /var/tmp/cachesim-test-$$ ]] || fail "the file was left"
}

test_an_ordinary_users_sandboxes_are_hidden_from_one_another() {
    need_user_namespaces
    install_openly
    mkdir -m 777 scratch class
    submit "find $PWD/scratch -name sim.sh | grep -q . && exit"
    mv work class/a
    TMPDIR=$PWD/scratch "${as[@]}" bin/cachesim grade lab --class class --strict
}

test_an_ordinary_users_other_processes_are_safe() {
    (($(perl -e 'print syscall(444, 0, 0, 1)') >= 6)) || skip "no Landlock of Linux 6.12"
    install_openly
    "${as[@]}" sleep 100 &
    submit "kill $! && exit; sleep 9 & kill \$! || exit"
    "${as[@]}" bin/cachesim grade lab work --json >marks.json
    kill $!
    same 4 "$(jq .score marks.json)"
}

test_faults_in_the_assignment_are_not_the_students() {
    script_lab
    submit true
    cp -r work lab/solution
    cp lab/assignment.yaml good.yaml
    # usage: spoilt SED-COMMAND FRAGMENT
    spoilt() {
        sed "$1" good.yaml >lab/assignment.yaml
        refuses "$2" grade --uncontained lab work -o results.json
        [[ ! -e results.json ]] || fail "there are results"
    }
    spoilt "s/'reads {}'/'raeds {}'/" "assignment.yaml:4: the assignment's own solution fails 'Lab 1'"
    spoilt 's/build: sh/build: no-such-tool/' 'assignment.yaml:2: students cannot run no-such-tool'
    spoilt 's/{reads:/{raeds:/' "assignment.yaml:3: there is no counter 'raeds'"
    spoilt "s/'reads {}'/reads/" 'a pattern needs one {}'
    spoilt 's/{n}/{m}/' '{m} has no value'
    spoilt 's/secret.trace/..\/good.yaml/' "within the assignment's folder"
    spoilt 's/hidden/hiden/' "unknown key 'hiden'"
    spoilt '1i version: 2' 'reads version 1'
    echo 'r zz' >>lab/one.trace
    spoilt '' 'one.trace:4'
}

test_the_lecturer_hears_what_no_trace_reaches() {
    needs_sandbox
    put lab/t '0 r 0' '1 r 0' '1 w 0' '1 r 0' '1 w 0'
    put lab/assignment.yaml "tasks: [{name: T, kind: simulator, files: a, run: ./a, counters: {hits: '{}'},
        machine: {protocol: msi, cores: 2}, cases: [{trace: t}]}]"
    same "T: no trace takes MSI from I to M on write
T: no trace takes MSI from S to I on BusRdX
T: no trace takes MSI from S to S on read
T: no trace takes MSI from S to I on evict
T: no trace takes MSI from M to S on BusRd
T: no trace takes MSI from M to I on BusRdX
T: no trace takes MSI from M to I on evict" "$(cachesim grade lab | grep takes)"
    has $'has a write miss\nT: no trace has the eviction of a clean line' "$(cachesim grade lab)"
}

# The example in the CS:APP lab's handout.
test_csim() {
    put yi.trace ' L 10,1' ' M 20,1' 'I 400,2' ' L 22,1' ' S 18,1' ' L 110,1' ' L 210,1' ' M 12,1'
    same "$(printf '%s \n' 'L 10,1 miss' 'M 20,1 miss hit' 'L 22,1 hit' 'S 18,1 hit' \
        'L 110,1 miss eviction' 'L 210,1 miss eviction' 'M 12,1 miss eviction hit')
hits:4 misses:5 evictions:3" "$(cachesim csim -v -s 4 -E 1 -b 4 -t yi.trace)"
    same '4 5 3' "$(cat .csim_results)"
    put wide.trace ' L f,8' ' L 10,1'
    same 'hits:0 misses:2 evictions:1' "$(cachesim csim -s0 -E1 -b4 -t wide.trace)"
    refuses 'give -s, -E, -b and -t' csim -s 4 -t yi.trace
    echo ' L zz,1' >>yi.trace
    refuses 'yi.trace:9' csim -s 4 -E 1 -b 4 -t yi.trace
}

run_tests "$@"
