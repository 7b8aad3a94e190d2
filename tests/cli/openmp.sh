#!/usr/bin/env bash
# shellcheck source=tests/cli/lib.bash
source "$(dirname "$0")/lib.bash"

programs=$top/tests/programs/openmp
kernels=$top/traces/kernels/pthread
unset "${!OMP_@}"

# usage: with_each_compiler SOURCE CHECKS [FLAG...]
# Builds ./program with each compiler, and calls CHECKS.
with_each_compiler() {
    needs_recorder clang gcc g++ nm
    local compiler
    for compiler in clang gcc; do
        echo "with $compiler"
        CACHESIM_COMPILER=$compiler cachesim cc -O1 -fopenmp "${@:3}" -o program "$1"
        same '' "$(nm -u program | grep -E ' (GOMP_|__kmpc_|omp_|__atomic_)' || true)"
        "$2"
    done
}

# usage: all_uses VARIABLE...
# Prints reads/writes of each in program.gz.
all_uses() {
    cachesim --by variable --json program.gz | jq -r '[$ARGS.positional[] as $name |
        [.by[] | select(.name == $name)] | "\(map(.reads) | add // 0)/\(map(.writes) | add // 0)"] |
        join(" ")' --args "$@"
}

passes_and_repeats() {
    exits 0 record -o first.gz ./program
    same passed "$(cat stdout)"
    PADDING=$(printf '%999s' '') exits 0 record -o second.gz ./program
    cmp first.gz second.gz
    exits 0 record --quantum 37 ./program
    same passed "$(cat stdout)"
}

test_loops_follow_their_schedules() {
    with_each_compiler "$programs/loops.c" passes_and_repeats
}

test_regions_keep_their_promises() {
    with_each_compiler "$programs/regions.c" passes_and_repeats
}

test_tasks_are_shared_out_and_waited_for() {
    with_each_compiler "$programs/tasks.cpp" passes_and_repeats
}

pi_counts() {
    local form
    for form in reduction atomic critical; do
        exits 0 record ./program -- $form 1000
        same 'pi 3.14159274' "$(cat stdout)"
        # A failed compare-and-swap also counts as a write.
        [[ $form != atomic ]] || (($(all_uses total | cut -d/ -f2) >= 1000)) || fail "$(all_uses total)"
    done
    same 1001/1000 "$(all_uses total)"
    same 2000 "$(all_uses '(OpenMP critical)' | cut -d/ -f2)"
    exits 0 record ./program -- array 1000
    # Four threads arrive at one barrier, and three look again. A static schedule shares nothing.
    same '1004/1000 3/4 0/0' "$(all_uses partial '(OpenMP barrier)' '(OpenMP loop counter)')"
    has "\`partial\`, declared at pi.c:$(grep -n -m1 'double partial' "$kernels/pi.c" | cut -d: -f1), is falsely shared" \
        "$(cachesim --sharing program.gz)"
    exits 0 record --cpus 7 ./program -- padded 1000
    same '1007/1000 6/7' "$(all_uses partial '(OpenMP barrier)')"
    same true "$(json '.caches.L1.false_sharing < 10' --classify program.gz)"
    OMP_NUM_THREADS=2 exits 0 record ./program -- padded 1000
    same '1002/1000 1/2' "$(all_uses partial '(OpenMP barrier)')"
}

test_pi_counts_follow_from_the_source() {
    with_each_compiler "$kernels/pi.c" pi_counts
}

shape_counts() {
    local names=(before inside between elsewhere)
    # Each of two loops has 10 chunks, and each of four threads asks once too often.
    OMP_SCHEDULE='dynamic, 10' exits 0 record ./program -- count
    same '0/1 0/200 0/3 0/4 0/28' "$(all_uses "${names[@]}" '(OpenMP loop counter)')"
    # A quarter of what is left: 25, 19, 14, 11, 10, 10, 10 and 1.
    OMP_SCHEDULE=guided,10 exits 0 record ./program -- count
    same 0/24 "$(all_uses '(OpenMP loop counter)')"
    exits 0 record --parallel-only ./program -- count
    same '0/0 0/200 0/0 0/4' "$(all_uses "${names[@]}")"
    exits 0 record --only-in fill ./program -- count
    same '0/0 0/200 0/0 0/0' "$(all_uses "${names[@]}")"
    # Each task is pushed once and taken once.
    exits 0 record --only-in spawn ./program -- spawn
    same '0/10 0/20 0/4' "$(all_uses on_stack '(OpenMP task queue)' '(OpenMP single)')"
    exits 0 record --parallel-only ./program -- share
    same 0/4 "$(all_uses first)"
    # On Arm64 under gcc, it is named only by its frame.
    [[ $(host_cpu) != x86_64 ]] || same 4/4 "$(all_uses second)"

    exits 134 record ./program -- deadlock
    has "in \`forks\`, which thread 1 holds" "$(cat stderr)"
    refuses 'doacross loop' record ./program -- doacross
    refuses 'an OpenMP task reduction' record ./program -- task-reduction
    OMP_SCHEDULE=fastest refuses OMP_SCHEDULE record ./program -- count
    OMP_NUM_THREADS=0 refuses OMP_NUM_THREADS record ./program -- count
}

test_filters_deadlocks_and_refusals() {
    with_each_compiler "$programs/shapes.c" shape_counts
}

run_tests "$@"
