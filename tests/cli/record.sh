#!/usr/bin/env bash
# shellcheck source=tests/cli/lib.bash
source "$(dirname "$0")/lib.bash"

programs=$top/tests/programs
kernels=$top/traces/kernels/pthread

test_every_kernel_answers_as_it_does_natively() {
    needs_recorder clang
    local kernel arguments
    while read -r kernel arguments; do
        if [[ ! -x $kernel.native ]]; then
            cc -O1 -fopenmp -pthread -o "$kernel.native" "$kernels/$kernel.c" -lm
            cachesim cc -O2 -fopenmp -o "$kernel" "$kernels/$kernel.c"
        fi
        read -ra arguments <<<"$arguments"
        "./$kernel.native" "${arguments[@]}" >native 2>/dev/null
        exits 0 record "./$kernel" -- "${arguments[@]}"
        same "$kernel: $(cat native)" "$kernel: $(cat stdout)"
    done <<'END'
assignment blocked 3 1000
assignment interleaved 3 1000
counter mutex 4 500
counter atomic 4 500
gather gather 3 1000
gather scatter 3 1000
gather pack 3 1001
histogram shared 4 1000
histogram private 4 1000
layout aos 2 1000
layout soa 2 1000
matmul ijk 20 3
matmul ikj 20 1
matmul jki 20 2
matmul blocked 40 2
nbody all 3 50
nbody pairs 3 50
pi reduction 1000
producer 1000 4
queue 4 1000 3
quicksort 1000
solver inside 3 8
solver local 3 8
spinlock tas 2 100
spinlock ttas 2 100
spinlock ticket 2 100
spinlock mcs 2 100
stealing static 3 200
stealing stealing 3 200
sum 3 1000
sum-local 3 1000
sum-padded 3 1000
sum-tree 5 1000
transpose 50 8 2
END
    same "$(cachesim record --list | grep -c ^pthread/)" "$(find . -name '*.native' | wc -l)"
}

test_counts_follow_from_the_source() {
    needs_recorder clang
    # Without vectors: a and b are written once and read n^3 times; c is written and then checked.
    exits 0 record -o t.gz pthread/matmul -O1 -- ijk 10 2
    same '1000/100 1000/100 101/100' "$(uses t.gz a b c)"
    # Each increment reads and writes, and main reads the total.
    exits 0 record -o t.gz --quantum 1 counter -- atomic 4 500
    same '2001/2000' "$(uses t.gz atomic_counter)"
    exits 0 record -o t.gz counter -- mutex 1 500
    same '501/500 0/1000' "$(uses t.gz counter lock)"
    exits 0 record -o t.gz --quantum 1 counter -- mutex 1 500
    same '501/500 500/1000' "$(uses t.gz counter lock)"
    exits 0 record -o t.gz sum -O1 -- 4 1000
    same '1000/1000' "$(uses t.gz array)"
    local line
    line=$(grep -n 'mine->result += array' "$kernels/sum.c" | cut -d: -f1)
    same 1000 "$(json ".by[] | select(.name == \"sum.c:$line\") | .writes" --by source t.gz)"
}

test_a_long_loop_is_parted_where_it_passes_from_one_variable_to_the_next() {
    needs_recorder clang
    printf '%s\n' '#include <cachesim-marks.h>' 'volatile int all[9000];' 'int main(void) {' \
        'CACHESIM_NAME((void *)(all + 3001), 4 * 2998, "middle");' \
        'for (int i = 0; i < 9000; i++) all[i] = 0;' 'for (int i = 8999; i >= 0; i -= 2) all[i]; }' >walk.c
    exits 0 record walk.c
    same '3001/6002 1499/2998' "$(uses walk.gz all middle)"
    exits 0 record --limit 5003 walk.c
    same '0/3001 0/2002' "$(uses walk.gz all middle 2>/dev/null)"
}

test_each_kind_of_storage_is_named_by_each_compiler() {
    needs_recorder clang gcc
    local compiler level
    for compiler in clang gcc; do
        for level in -O0 -O2; do
            exits 0 record --compiler $compiler $level "$programs/storage.c"
            same '0/11 0/12 0/13 0/14 0/15 0/16 0/17 0/18 0/19 0/20 0/10 1/2 0/11' "$(uses storage.gz \
                global per_thread first second small large wrapped local reused 'a named part' pool atomic copy)"
        done
    done
    has 'gcc does not report' "$(cat stderr)"
}

test_the_sum_shares_falsely_unless_padded_or_local() {
    needs_recorder clang gcc
    local compiler form line
    line=$(grep -n 'chunk data\[' "$kernels/sum.c" | cut -d: -f1)
    for compiler in clang gcc; do
        exits 0 record --compiler $compiler sum -- 4 40000
        has 'is no measurement' "$(cat stderr)"
        exits 0 -c 2way.yaml --sharing sum.gz
        has "\`data\`, declared at sum.c:$line, is falsely shared" "$(cat stdout)"
        has 'pad each element to 64 bytes' "$(cat stdout)"
    done
    for form in padded local; do
        exits 0 record -o t.gz sum-$form -- 4 40000
        same true "$(json '.caches.L1.false_sharing < 20' --classify t.gz)"
    done
    # In turns of 1,000 references, a thread loses the line about once a turn: 120 turns.
    exits 0 record -o t.gz --quantum 1000 sum -- 4 40000
    same true "$(json '.caches.L1.false_sharing | . > 20 and . < 160' --classify t.gz)"
    has 'quantum: 1000' "$(cachesim t.gz)"
}

test_every_primitive_keeps_its_promise() {
    needs_recorder clang gcc g++
    exits 0 record "$programs/primitives.c"
    same passed "$(cat stdout)"
    # 250 ms of spinning on a sleeper would be 250 million references.
    same true "$(json '.references < 300000' info primitives.gz)"
    exits 0 record --compiler gcc --quantum 77 "$programs/primitives.c"
    exits 0 record --cpus 3 "$programs/standard.cpp"
    same '3 threads, 1000, caught' "$(cat stdout)"
    same partial "$(json '.sharing[0].variables[0]' --sharing standard.gz)"
}

test_the_order_respects_synchronisation() {
    needs_recorder clang
    # With no protocol, but a flush at each synchronisation, a read is stale only in a race.
    local kernel
    for kernel in 'producer -- 300 2' 'solver -- inside 3 6' 'gather -- pack 3 300'; do
        read -ra kernel <<<"$kernel"
        exits 0 record -o t.gz "${kernel[@]}"
        exits 0 --check --protocol none --line 4 --set coherence.flush_at_sync=true t.gz
    done
    # Main sees a plain flag only after the other thread's 1,000 writes, and then adds to one.
    exits 0 record "$programs/faults.c" -- flag
    cachesim convert --to plain faults.gz | awk '$2 == "w" && $4 == 4 { print $1 }' | uniq -c >writers
    same '1001 1 1 0' "$(tail -n 2 writers | xargs)"
}

test_a_race_is_interleaved_and_is_true_sharing() {
    needs_recorder clang
    exits 0 record "$programs/faults.c" -- race
    same '["racy",true]' "$(json '.sharing[0] | [.variables[0], .true_sharing > 5000]' --sharing faults.gz)"
}

test_recordings_are_identical_wherever_they_run() {
    needs_recorder clang taskset
    cachesim cc -O2 -o primitives "$programs/primitives.c"
    cachesim record -o first.gz ./primitives >out 2>&1
    PADDING=$(seq 500) taskset -c "$(taskset -cp $$ | grep -o '[0-9]*$')" \
        cachesim record -o second.gz ./primitives 2>&1 | cat >/dev/null
    cmp first.gz second.gz
    exits 0 record -o first.gz pthread/histogram -- private 3 500
    mkdir a-longer-folder
    TMPDIR=$PWD/a-longer-folder exits 0 record -o second.gz pthread/histogram -- private 3 500
    cmp first.gz second.gz
    rmdir a-longer-folder
}

# Thread 0's stack ends at 0x1004010000. The runtime keeps its top 4,096 + 992 bytes, of which the
# last 16 are the start of main's frame.
test_frames_do_not_move_with_the_arguments_or_the_runtime() {
    needs_recorder gcc
    export CACHESIM_COMPILER=gcc
    echo 'int printf(const char *, ...); int main(int n, char **words) {
        printf("%p %s", __builtin_dwarf_cfa(), words[n - 1]); }' >frame.c
    same '0x100400ec30 a' "$(cachesim record frame.c -- a 2>/dev/null)"
    same '0x100400ec30 last' "$(cachesim record frame.c -- {1..30} last 2>/dev/null)"
    has ' 5000' "$(cachesim record frame.c -- {1..5000} 2>/dev/null)"
}

test_a_part_of_a_program_can_be_picked() {
    needs_recorder clang
    exits 0 record -o t.gz --parallel-only sum -O1 -- 1 1000
    same '1000/0' "$(uses t.gz array)"
    # inner is inlined, and calls touch.
    exits 0 record -o t.gz --only-in inner "$programs/storage.c"
    same 18 "$(json .references info t.gz)"
    refuses 'no code from a function' record --only-in absent "$programs/storage.c"
    printf '%s\n' '#include <cachesim-marks.h>' 'volatile int a;' \
        'int main(void) { a = 1; CACHESIM_BEGIN(); a = 2; a = 3; CACHESIM_END(); a = 4; }' >region.c
    exits 0 record region.c
    same 2 "$(json .references info region.gz)"
    cc -I "$top/tools/record/pthread" region.c
}

test_a_bad_ending_leaves_a_trace_that_says_so() {
    needs_recorder clang
    local fault status reason
    cachesim cc -O1 -o faults "$programs/faults.c"
    while read -r fault status reason; do
        exits "$status" record ./faults -- "$fault"
        same started "$(cat stdout)"
        has "$reason" "$(json '.traces[0].cut_short' faults.gz 2>/dev/null)"
        same 0/1000 "$(uses faults.gz work 2>/dev/null)"
    done <<'END'
crash 139 signal 11
abort 134 signal 6
exit 7 thread 1 called exit
deadlock 134 for the mutex in `right`, which thread 1 holds; thread 1 waits at faults.c:
END
    exits 0 record --limit 500 --cpus 6 ./faults
    has '6 cpus' "$(cat stdout)"
    exits 0 faults.gz --json
    has 'cut short' "$(cat stderr)"
    same 500 "$(jq .references stdout)"
    exits 0 record ./faults -- fork
    has 'are not recorded: fork' "$(cat stderr)"
}

test_what_cannot_be_recorded_is_refused_or_noted() {
    needs_recorder clang
    echo 'int main(void) { return oops; }' >broken.c
    refuses 'broken.c:1' record broken.c
    refuses 'go after --' record sum 4
    refuses 'overwrite' record -o broken.c sum
    same broken.c "$(echo broken*)"
    echo 'int helper(int *p) { return *p; }' >helper.c
    echo 'int helper(int *); long double wide[2]; int main(void) { int x = 0; return helper(&x); }' >main.c
    cc -c helper.c
    exits 0 record main.c helper.o
    has 'records their accesses: helper.c' "$(cat stderr)"
    # On Arm, a long double has 16 bytes, which the hooks see.
    if [[ $(host_cpu) == x86_64 ]]; then
        has 'long double' "$(cat stderr)"
        exits 0 record -o t.gz sum -mavx2 -- 1 1000
        has 'in spite of -mavx2' "$(cat stderr)"
        same 1000/500 "$(uses t.gz array)"
        echo 'int a[999]; __attribute__((target("avx2"))) void f(void) { for (int i = 0; i < 999; i++) a[i] = i; }
            int main(void) { return 0; }' >avx.c
        exits 0 record avx.c
        has 'turns AVX on' "$(cat stderr)"
    fi
}

test_a_report_names_the_version_of_the_compiler() {
    needs_recorder clang gcc
    exits 0 record --compiler clang sum -- 1 1
    has $'compiler: clang\n'"         compiler version: $(clang -dumpversion)"$'\n' "$(cachesim sum.gz)"
    CACHESIM_COMPILER=gcc cachesim cc -o sum "$kernels/sum.c"
    exits 0 record ./sum -- 1 1
    has $'compiler: gcc\n'"         compiler version: $(gcc -dumpfullversion)"$'\n' "$(cachesim sum.gz)"
}

test_a_compiler_that_is_too_old_is_refused() {
    needs_recorder
    write_script old-gcc 'printf "#define __GNUC%s\n" "__ 10" "_MINOR__ 5" "_PATCHLEVEL__ 0"'
    write_script old-clang './old-gcc; printf "#define __clang_%s\n" "major__ 13" "minor__ 0" "patchlevel__ 1"'
    write_script old-nvcc 'echo "Cuda compilation tools, release 11.8, V11.8.89"'
    refuses 'is version 10.5.0, and recording needs gcc 11 or later' record --compiler ./old-gcc sum
    refuses 'is version 13.0.1, and recording needs clang 14 or later' record --compiler ./old-clang sum
    refuses 'needs clang 14 or later' record --compiler ./old-clang vector-add
    refuses 'is version 11.8, and recording needs nvcc 12 or later; --compiler clang' \
        record --compiler ./old-nvcc vector-add
    CACHESIM_COMPILER=./old-gcc refuses 'needs gcc 11 or later' cc -c "$kernels/sum.c"
    refuses 'true is neither clang, gcc nor nvcc' record --compiler true sum
    same '' "$(find . -name '*.gz*')"
}

test_cc_stands_in_for_the_compiler_in_a_makefile() {
    needs_recorder clang make
    echo 'int table[4]; void set(int i) { table[i] = i; }' >"it's.c"
    echo 'void set(int); int main(void) { set(1); set(2); return 3; }' >main.c
    # shellcheck disable=SC2016 # make's variables
    printf 'app: main.o\n\t$(CC) -c -o set.o "it'"'"'s.c"\n\t$(CC) -o app main.o set.o\n' >Makefile
    MAKEFLAGS='' make -s CC='cachesim cc' CFLAGS=-O1
    exits 3 record ./app
    same 0/2 "$(uses app.gz table)"
    ./app || same 3 $?
}

test_a_stored_trace_of_version_1_still_opens() {
    # The sum of 1,000 elements on two threads, built with -O1.
    local trace=$top/tests/fixtures/pthread-v1.gz
    same '1000/1000' "$(uses "$trace" array)"
    same data "$(json '.sharing[0].variables[0]' --sharing "$trace")"
    cachesim convert --to plain -o text "$trace"
    same "$(json .caches "$trace")" "$(json .caches text)"
}

run_tests "$@"
