#!/usr/bin/env bash
# shellcheck source=tests/cli/lib.bash
source "$(dirname "$0")/lib.bash"

source_file=$top/tests/programs/scaling.c

build_it() {
    needs_recorder clang
    cachesim cc -O2 -o scaling "$source_file" "$@"
}

# usage: scales FORM OPTION...
# Leaves the JSON in the file stdout, and checks that each breakdown is whole.
scales() {
    exits 0 scale --json "${@:2}" ./scaling -- "$1" '{threads}'
    same true "$(jq 'all(.runs[]; (.breakdown | add) == .config.cores * .elapsed_cycles)' stdout)"
}

# usage: near QUERY LIST
# Each number is within 5% of the one in the list.
near() {
    jq -e "[[$1], [$2]] | transpose | all(.[0] / .[1] | . > 0.95 and . < 1.05)" stdout >/dev/null ||
        fail "expected $1 near $2, but got $(jq -c "[$1]" stdout)"
}

# usage: limited_by CAUSE VARIABLE COMMENT-ON-THE-LINE
limited_by() {
    same "$1 $2 scaling.c:$(grep -n "/\* $3 \*/" "$source_file" | cut -d: -f1)" \
        "$(jq -r '.limit | "\(.cause) \(.variable) \(.source)"' stdout)"
}

test_amdahls_law() {
    build_it
    scales amdahl --threads 1,2,4,8
    near '.runs[].speedup' '1, 1 / 0.6, 1 / 0.4, 1 / 0.3'
    near '.runs[3].efficiency, .serial_fraction' '1 / 0.3 / 8, 0.2'
    same serial "$(jq -r .limit.cause stdout)"
}

test_a_marked_region_is_all_that_is_timed() {
    build_it -DREGION
    scales region --threads 1,4
    near '.runs[].speedup' '1, 4'
    same none "$(jq -r .limit.cause stdout)"
}

test_work_under_one_lock_has_no_speedup() {
    build_it
    scales locked
    near '.runs[].speedup' '1, 1, 1, 1'
    limited_by locks big_lock 'the lock'
    scales ticket --threads 1,4
    near '.runs[].speedup' '1, 1'
    limited_by locks neighbours 'the spin'
    scales swapping --threads 1,4
    limited_by locks next_task 'the swap'
    scales assembly --threads 1,4
    same true "$(jq '.runs[1].speedup < 1.05' stdout)"
}

test_a_loop_of_compare_and_swaps_is_true_sharing() {
    needs_recorder clang gcc
    local compiler
    for compiler in clang gcc; do
        exits 0 scale --threads 1,4 --compiler $compiler pi -- atomic 20000
        has "true sharing of \`total\`" "$(cat stdout)"
    done
}

test_static_blocks_are_uneven_and_a_queue_is_not() {
    build_it
    # Of 480 units of work, the first block has 360 with two threads, and 300 with four.
    scales static --threads 1,2,4
    near '.runs[].speedup' '1, 480 / 360, 480 / 300'
    has 'imbalance' "$(jq .limit.cause stdout)"
    has 'thread 1 works for 100% of the run, and thread' "$(cat stdout)"
    scales barrier --threads 1,4
    limited_by barriers all_done 'the barrier'
    # Three threads wait for 240 units of the 300.
    near '.runs[1] | .breakdown.barriers / .elapsed_cycles' '3 * 240 / 300'
    scales queue --threads 1,2,4
    near '.runs[].speedup' '1, 2, 4'
}

test_the_curve_flattens_at_the_cores() {
    build_it
    scales even -c smp.yaml --threads 1..16
    near '.runs[].speedup' '1, 2, 4, 4, 4'
    same cores "$(jq -r .limit.cause stdout)"
    scales even --cores 4 --threads 2,6
    near '.runs[1] | .speedup, .efficiency' '1.5, 0.5'
    has '6 threads do not divide evenly among 4 cores' "$(cat stdout)"
}

test_each_other_limit_is_named() {
    build_it
    scales false --threads 1,4
    limited_by sharing neighbours 'the sharing'
    has 'false sharing' "$(cat stdout)"
    scales repeated --threads 1,4
    has 'extra work: the threads run 4.0 times' "$(cat stdout)"
    scales nothing --threads 1,8
    same thread_start "$(jq -r .limit.cause stdout)"
    # 240 x 512 lines, each filled and written back at 8 cycles of the bus.
    scales stream --threads 1,8 --set time.occupancy.bus=8 --set time.thread_start=0
    near '.runs[1].elapsed_cycles' '240 * 512 * 2 * 8'
    same 'queueing stream' "$(jq -r '.limit | "\(.cause) \(.variable)"' stdout)"
}

test_a_spin_lock_counts_as_a_lock() {
    needs_recorder clang
    exits 0 scale --json spinlock --threads 1,4 -- ticket '{threads}' 5000
    same 'locks now_serving' "$(jq -r '.limit | "\(.cause) \(.variable)"' stdout)"
}

test_the_counts_are_those_of_the_recording_and_repeat() {
    build_it
    scales false -c desktop.yaml --cores 4 --threads 3
    mv stdout first
    PADDING=$(seq 500) scales false -c desktop.yaml --cores 4 --threads 3
    cmp first stdout
    jq '.runs[0].config' first >machine.json
    exits 0 record --machine machine.json ./scaling -- false 3
    same "$(jq -c '.runs[0].caches' first)" "$(json .caches -c machine.json --classify scaling.gz)"
}

test_each_run_gets_its_number_and_the_same_input() {
    needs_recorder clang
    printf '%s\n' '#include <stdio.h>' '#include <stdlib.h>' \
        'int main(int n, char **words) { printf("%s %s %d %c\n", getenv("OMP_NUM_THREADS"), words[1], N, getchar()); }' >say.c
    echo xy >input
    exits 0 scale --csv --html page.html --threads 1,3 say.c '-DN={threads}0' -- '-t{threads}' <input
    same $'1 -t1 10 x\n3 -t3 30 x' "$(head -n 2 stderr)"
    has 'started as many threads each time' "$(cat stderr)"
    has 'started as many threads each time' "$(cat page.html)"
    same 'threads,elapsed_cycles,seconds,speedup,efficiency,compute,memory,sharing,queueing,locks,barriers,idle' "$(head -n 1 stdout | tr -d '\r')"
    echo z | exits 0 scale --threads 1,2 say.c -DN=0 -- a
    same $'1 a 0 z\n2 a 0 z' "$(head -n 2 stderr)"
}

test_a_bad_request_or_a_failed_run_gives_no_result() {
    build_it
    refuses 'from 1 to 1,023' scale --threads 0 ./scaling
    refuses 'limit of 64 runs' scale --threads 1..65+1 ./scaling
    refuses 'not for CUDA' scale vector-add
    refuses 'a GPU cannot' scale -c t4.yaml ./scaling
    refuses 'with 1 thread, the program ended with status 3' scale --svg curve.svg ./scaling
    refuses 'deadlock' scale "$top/tests/programs/faults.c" -- deadlock
    refuses 'scaling' scale --svg scaling ./scaling
    [[ ! -e curve.svg ]]
}

run_tests "$@"
