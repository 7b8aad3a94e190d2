#!/usr/bin/env bash
# However `record` is ended, nothing that it started runs on, and no scratch file is left.
# shellcheck source=tests/cli/lib.bash
source "$(dirname "$0")/lib.bash"

needs_adoption() {
    needs_recorder clang
    ! is_emulated || skip 'qemu-user lets no process adopt orphans'
}

# usage: start ARGUMENT...
# Runs cachesim as a job with its own process group, until the file `pids` appears.
start() {
    rm -f pids
    mkdir -p tmp out
    set -m
    TMPDIR=$PWD/tmp env --default-signal ${ignored:+"--ignore-signal=$ignored"} cachesim "$@" >stdout 2>stderr &
    job=$!
    set +m
    trap 'kill -KILL -- -$job 2>/dev/null || true' EXIT
    await test -s pids
}

is_all_gone() {
    local pid
    for pid in $(<pids); do
        ! grep -qs '^State:.[^Z]' "/proc/$pid/status" || return 1
    done
    [[ $(ls -A tmp) == '' && $(ls -A out) == "$1" ]]
}

# usage: ends SIGNAL TARGET STATUS [OUTPUT]
ends() {
    local status=0
    kill "-$1" -- "$2"
    wait "$job" 2>/dev/null || status=$?
    same "$3" "$status"
    if [[ $1 == KILL ]]; then
        await is_all_gone ''
    else
        is_all_gone "${4:-}" || fail "after SIG$1 there is still: $(find tmp out -mindepth 1), or a process"
    fi
}

# Like gcc and nvcc, it keeps scratch files and leaves the work to a child. It heeds no signal.
# shellcheck disable=SC2016 # the script's variables
stuck_compiler() {
    write_script stuck-clang 'case $1 in -dM) exec clang "$@" ;; esac' 'trap "" INT TERM HUP' \
        'touch "$TMPDIR/part.s"' 'sleep 100 &' 'echo $$ $! >pids' wait
}

# It forks, and both spin without a reference. With an argument, they heed no SIGTERM.
spinner() {
    cat >spin.c <<'END'
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
volatile int work;
int main(int count, char **words) {
    work = 1;
    if (count > 1) signal(SIGTERM, SIG_IGN);
    int child = fork();
    if (child) {
        FILE *pids = fopen("pids", "w");
        fprintf(pids, "%d %d\n", getpid(), child);
        fclose(pids);
    }
    for (;;) __asm__ volatile("");
}
END
    cachesim cc -O1 -o spin spin.c
}

test_the_compiler_ends_too() {
    needs_adoption
    stuck_compiler
    local signal kernel
    for kernel in sum vector-add; do
        for signal in INT TERM HUP KILL; do
            start record --compiler ./stuck-clang -o out/t.gz $kernel
            ends $signal "$job" $((128 + $(kill -l $signal)))
        done
    done
    start record --compiler ./stuck-clang -o out/t.gz sum
    ends KILL "-$job" 137
    CACHESIM_COMPILER=./stuck-clang start cc -c any.c
    ends KILL "$job" 137
}

test_a_killed_recorder_takes_its_program_and_keeps_the_old_trace() {
    needs_adoption
    spinner
    start record -o out/t.gz ./spin
    ends KILL "$job" 137
    start record -o out/t.gz ./spin
    ends KILL "-$job" 137
    echo old >old.gz
    start record -o old.gz ./spin
    ends KILL "$job" 137
    same old "$(cat old.gz*)"
}

test_an_interrupted_program_leaves_only_its_trace() {
    needs_adoption
    spinner
    start record -o out/t.gz ./spin
    ends INT "$job" 130 t.gz
    has 'signal 2' "$(json '.traces[0].cut_short' out/t.gz 2>/dev/null)"
    start record -o out/t.gz ./spin -- deaf
    ends TERM "$job" 137 t.gz
}

test_a_signal_that_nohup_ignores_is_not_passed_on() {
    needs_adoption
    spinner
    ignored=HUP start record -o out/t.gz ./spin
    kill -HUP "$job"
    sleep 2.5 # past the time that a program is given to end
    ends TERM "$job" 143 t.gz
}

test_a_kernel_that_spins_ends_too() {
    needs_recorder clang
    printf '%s\n' '#include <stdio.h>' '#include <unistd.h>' \
        '__global__ void spin(volatile int *flag) { while (!*flag) {} }' \
        'int main() { int *flag; cudaMalloc(&flag, 4); cudaMemset(flag, 0, 4);' \
        '    FILE *pids = fopen("pids", "w"); fprintf(pids, "%d %d\n", getpid(), getppid()); fclose(pids);' \
        '    spin<<<1, 1>>>(flag); }' >spin.cu
    start record --compiler clang --max-instructions 1e15 -o out/t.gz spin.cu
    ends KILL "$job" 137
    start record --compiler clang --max-instructions 1e15 -o out/t.gz spin.cu
    ends TERM "$job" 143 t.gz
}

run_tests "$@"
