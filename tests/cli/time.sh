#!/usr/bin/env bash
# Timed traces, and the order in which a program's threads run.
# shellcheck source=tests/cli/lib.bash
source "$(dirname "$0")/lib.bash"

programs=$top/tests/programs

test_the_timed_bus_follows_a_model_that_goes_a_cycle_at_a_time() {
    local seed core protocol
    for seed in 1 2 3; do
        for core in 0 1 2 3; do
            awk -v seed=$seed$core -v lines=$((seed * seed * 2)) 'BEGIN { srand(seed)
                for (n = 0; n < 150; n++) printf "%s %x\n", rand() < 0.3 ? "w" : "r", 4096 + 64 * int(rand() * lines) }' >p$core
        done
        for protocol in mi msi mesi mosi moesi; do
            same "$protocol $(awk -v protocol=$protocol -f "$top/tests/cli/timed_bus.awk" p?)" \
                "$protocol $(json '[.elapsed_cycles, (.caches.L1 | .misses + .upgrades, .transfers)]' \
                    -c timed-bus.yaml --protocol $protocol --per-core --interleave timed p?)"
        done
    done
    refuses 'needs a bus' -c timed-bus.yaml --set coherence.interconnect=directory p0
}

test_a_time_section_splits_the_bus() {
    echo 'r 0' >p0
    echo 'r 1000' >p1
    same '[201,100,null]' "$(json '[.elapsed_cycles, .bus_wait_cycles, .config.time]' --per-core --interleave timed p?)"
    same '[105,4]' "$(json '[.elapsed_cycles, .bus_wait_cycles]' --per-core --interleave timed --set 'time={}' p?)"
    same null "$(json .elapsed_cycles --per-core p?)"
}

test_a_copy_back_waits_for_the_bus_by_its_own_cores_clock() {
    # Core 0 has the bus until 101, and core 1 until 201. Core 0 then sends core 1's line back.
    printf 'r 0\nr 0\nc 0 0\n' >p0
    echo 'w 1000' >p1
    same '[201,99]' "$(json '.cores[0] | [.cycles, .bus_wait_cycles]' --per-core --interleave timed p?)"
}

test_every_spin_ends() {
    needs_recorder clang gcc
    local compiler machine
    printf 'cores: 2\ncaches: [{}]\n' >two.yaml
    for compiler in clang gcc; do
        CACHESIM_COMPILER=$compiler cachesim cc -O2 -o spins "$programs/spins.c"
        for machine in '' --machine=two.yaml --limit=10; do
            same '200 0,200 0,12000 0,4 0' "$(for form in poll flag assembly registers; do
                cachesim record ${machine:+"$machine"} ./spins -- $form 2>stderr
            done | paste -sd,)"
        done
        same '12000 0' "$(./spins assembly)"
        [[ $(host_cpu) != x86_64 ]] ||
            has "the accesses of inline assembly: spins.c:$(grep -n btsl "$programs/spins.c" | cut -d: -f1)" "$(cat stderr)"
    done
}

test_a_mutex_changes_hands_seldom_if_tight_and_nearly_always_if_not() {
    needs_recorder clang
    local total percent
    read -r total percent < <(cachesim record "$programs/spins.c" -- mutex 2>/dev/null)
    ((total == 12000 && percent >= 2 && percent <= 20)) || fail "tight: $total, $percent%"
    read -r total percent < <(cachesim record "$programs/spins.c" -- apart 2>/dev/null)
    ((total == 12000 && percent >= 96)) || fail "apart: $total, $percent%"
}

test_an_atomic_update_is_one_request_unless_there_is_a_quantum() {
    needs_recorder clang
    local query='.by[] | select(.name == "atomic_counter") | [.reads, .writes]'
    exits 0 record counter -- atomic 2 500
    same '[1,1000]' "$(json "$query" --by variable counter.gz)"
    same true "$(json '.caches.L1 | .bus_upgr < 10 and .bus_rdx > 500' counter.gz)"
    exits 0 record --quantum 1 counter -- atomic 2 500
    same '[1001,1000]' "$(json "$query" --by variable counter.gz)"
    refuses 'not both' record --quantum 1 --machine smp.yaml counter
}

test_threads_can_be_cancelled_and_be_those_of_c11() {
    needs_recorder clang gcc
    cc -pthread -o native "$programs/cancel.c"
    same passed "$(./native cszwtda)"
    same passed "$(cachesim record "$programs/cancel.c" -- cszwtda 2>/dev/null)"
    same passed "$(cachesim record --compiler gcc "$programs/cancel.c" -- cszwtda 2>/dev/null)"
    same passed "$(cachesim record --quantum 1 "$programs/cancel.c" -- cszd 2>/dev/null)"
}

test_a_program_reads_the_time_of_its_instructions_and_its_misses() {
    needs_recorder clang gcc
    [[ $(host_cpu) == x86_64 ]] || skip 'blocks are counted alike'
    # A million turns of four instructions; then a list of 1,000 lines, each a miss of 100 cycles.
    cat >timed.c <<'END'
#include <stdio.h>
#include <time.h>
static void *list[1 << 20];
int main(void) {
    clock_t start = clock();
    long left = 1000000;
    __asm__ volatile("1: nop; nop; dec %0; jnz 1b" : "+r"(left));
    printf("%ld ", (long)(clock() - start) / 10);
    for (int i = 0; i < 1000; i++) list[i * 24] = &list[i * 24 + 24];
    for (volatile int i = 1 << 19; i < 1 << 20; i += 8) list[i] = list;
    start = clock();
    for (void *volatile *at = list; at; at = *at) {}
    printf("%ld\n", (long)(clock() - start) / 10);
}
END
    same '400 10' "$(cachesim record timed.c 2>/dev/null)"
    same '400 10' "$(cachesim record --compiler gcc timed.c 2>/dev/null)"
    printf 'caches: [{}]\ntime: {megahertz: 2000}\n' >quick.yaml
    same '200 5' "$(cachesim record --machine quick.yaml timed.c 2>stderr)"
    has 'at 2000 MHz' "$(cat stderr)"
    has 'order: by the clocks of quick.yaml' "$(cachesim timed.gz)"
}

test_a_machine_that_cannot_time_a_program_is_refused() {
    needs_recorder clang
    refuses 'a GPU cannot' record --machine t4.yaml sum
    refuses 'no such config' record --machine absent.yaml sum
    echo 'caches: [{replacement: opt}]' >opt.yaml
    refuses 'must know the future' record --machine opt.yaml sum
    echo '{caches: [{}], time: {overlap: 0}}' >bad.yaml
    refuses 'bad.yaml:1' record --machine bad.yaml sum
    same '' "$(find . -name '*.gz*')"
}

test_at_the_limit_a_program_runs_on_or_stops() {
    needs_recorder clang
    exits 0 record --limit 1000 sum -- 4 2000000
    same 'sum 2000001000000' "$(cat stdout)"
    exits 0 record --limit 1000 --stop-at-limit -o stopped.gz sum -- 4 2000000
    same '' "$(cat stdout)"
    has 'was stopped at the --limit of 1,000' "$(cat stderr)"
    same "$(cachesim convert --to plain sum.gz 2>/dev/null)" "$(cachesim convert --to plain stopped.gz 2>/dev/null)"
}

test_a_pragma_without_its_flag_gets_a_note() {
    needs_recorder clang
    printf 'int main(void) {\n  # pragma omp parallel\n;}\n' >ignored.c
    cachesim cc -c ignored.c
    cachesim cc -o ignored ignored.o
    exits 0 record ./ignored
    has 'add -fopenmp' "$(cat stderr)"
    exits 0 record ignored.c -fopenmp
    [[ $(cat stderr) != *fopenmp* ]]
}

test_cc_names_its_files_as_the_compiler_does() {
    needs_recorder clang gcc
    mkdir a b
    echo '#define N 3' >n.h
    printf '#include "n.h"\nint f(void) { return N; }\n' >a/same.c
    echo 'int f(void); int main(void) { return f(); }' >b/same.c
    for CACHESIM_COMPILER in clang gcc; do
        export CACHESIM_COMPILER
        cachesim cc -MMD -I . -c a/same.c
        same 'same.o: a/same.c n.h' "$(cat same.d)"
        cachesim cc -MMD -MP -I. -c a/same.c -ob/f.o
        same 'b/f.o: a/same.c n.h' "$(head -n 1 b/f.d)"
        cachesim cc -I. a/same.c b/same.c
        exits 3 record ./a.out
        cachesim cc -o piped same.o -x c - <b/same.c
        exits 3 record ./piped
        has 'return 3' "$(cachesim cc -E -I. a/same.c)"
        if [[ $(host_cpu) == x86_64 ]]; then
            exits 0 record -masm=intel sum -- 2 1000
        fi
        rm same.[do] b/f.[do] a.out piped
    done
}

run_tests "$@"
