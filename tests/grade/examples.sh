#!/usr/bin/env bash
# shellcheck source=tests/grade/lib.bash
source "$(dirname "$0")/lib.bash"

# usage: example NAME SUBMISSION SCORES [FRAGMENT...]
example() {
    local fragment
    same "$3" "$(marks "$examples/$1/assignment.yaml" "$examples/$1/$2")"
    for fragment in "${@:4}"; do told "$fragment"; done
}

test_tutorial() {
    example tutorial solution '3 5 5 2 1'
    # 5 cells of 6, 9 of 10, the 8 of 20 before the first slip, none, and another right answer.
    example tutorial wrong-slips '2.5 4.5 2 0 1' "1.index: '339C' is wrong; it is 0x0CE7" \
        "2.5 (R 8) kind: 'capacity' is wrong" 'P1 is invalidated' 'Credit stops at the first mistake'
}

# This also pins the draws: sheets that have been handed out must be marked alike ever after.
test_quiz() {
    example quiz solution '3 2 4 4 2'
    same 'These are marked as the questions of s001.' "$(jq -r .remarks marks.json)"
    example quiz wrong-copied '0 0 0 0 0' "1.tag: '26B2A' is wrong"$'\n' 'the questions of s002'
}

test_cache_lab() {
    needs_sandbox
    example cache-lab solution '3 3 3 3 3'
    # FIFO is LRU when there is one way. With two, it takes A B A C and one more to tell them apart.
    example cache-lab wrong-fifo '3 0 3 0 0' 'this trace of 5 lines' 'the least recently used'
}

test_mesi_lab() {
    needs_sandbox
    example mesi-lab solution '5 5 10'
    example mesi-lab wrong-no-exclusive '5 4 8' 'this trace of 2 lines' 'yours is 1, and ours is 0' \
        'goes from E to M'
}

# usage: slip NAME FILE SED-COMMAND SCORES FRAGMENT
# Marks the example's solution with one mistake in it. A class's marking starts with the solution
# itself, which must earn full marks.
slip() {
    mkdir class
    cp -r "$examples/$1/solution" class/s
    chmod -R u+w class
    sed -i "$3" "class/s/$2"
    grade "$examples/$1" --class class --feedback reports --json >class.json
    cp reports/s.json marks.json
    same "$4" "$(jq -r '[.tests[] | if .score == .max_score then "all" elif .score == 0 then "none"
        else "some" end] | join(" ")' marks.json)"
    told "$5"
}

test_hierarchy_lab() {
    needs_sandbox
    slip hierarchy-lab sim.c 's/heads\[0\] = block + 1;/heads[0] = block + !found;/' \
        'all all some some some' 'stream_contents: in buffer'
}

test_snooping_lab() {
    needs_sandbox
    slip snooping-lab smp.c 's/flushes && !is_dragon;/0;/' 'none none none all all' \
        'We still differ on this trace of 2 lines'
}

# A look-up is 1 cycle beside a word's 100, so leaving it out is within the tolerance.
test_cycles_lab() {
    needs_sandbox
    slip cycles-lab csim.c 's/cycles += 1 + /cycles += /; s/ || (writes_back && !allocates)//' \
        'all all all all all all all none' 'It must exit with a status other than 0'
}

test_timed_mesi_lab() {
    needs_sandbox
    slip timed-mesi-lab coherence.c 's/bus_free = own->clock;//' 'some some some' \
        'bus_wait_cycles of core 1: yours is 0,'
}

# The published counts for these two blockings are 287 and 343, with 3 from the lab's own harness.
test_transpose_lab() {
    needs_sandbox
    needs_recorder clang
    example transpose-lab solution 8 'misses: 284,'
    example transpose-lab wrong-diagonal 6.93 'misses: 340,' 'transpose.c:6    340  b[j][i] = a[i][j];'
    example transpose-lab wrong-copy 0 'b[1][0] is 33, and should be 2'
}

# At -O0 every variable is on the stack, which the published counts leave out.
test_a_kernel_may_leave_the_stack_out() {
    needs_sandbox
    needs_recorder clang
    cp -r "$examples/transpose-lab" lab
    chmod -R u+w lab
    sed -i 's/flags: .*/flags: -O0/' lab/assignment.yaml
    same 8 "$(marks lab lab/solution)"
    told 'misses: 284,'
    put work/transpose.c 'void transpose(int a[32][32], int b[32][32]) { int t[32][32];' \
        'for (int i = 0; i < 1024; i++) t[i % 32][i / 32] = a[i / 32][i % 32];' \
        'for (int i = 0; i < 1024; i++) b[i / 32][i % 32] = t[i / 32][i % 32]; }'
    same 0 "$(marks lab work)"
    told 'The stack is counted too'
    # Each of the 128 lines of each matrix misses once, in 2,048 references.
    sed -i "s/stack: 192/stack: ignored/; s,counter: misses,counter: 'misses / references',
        s/full: 300, zero: 600/full: 0.1, zero: 0.2/; s/, leaderboard: true//" lab/assignment.yaml
    rm -r lab/solution
    has 'the stack is ignored, so' "$(cachesim grade lab)"
    same 6 "$(marks lab work)"
    told 'misses / references: 0.125, with full marks at 0.1 and none at 0.2'
}

test_false_sharing_lab() {
    needs_sandbox
    needs_recorder clang
    example false-sharing-lab solution 10
    example false-sharing-lab wrong-neighbours 0 'count.c:10' 'counts[thread] +='
}

# 512 warps: a strided store takes 32 sectors, and a column of an unpadded tile 31 conflicts.
test_coalescing_lab() {
    needs_sandbox
    needs_recorder clang
    example coalescing-lab solution '6 4'
    example coalescing-lab wrong-strided '0 4' '16,384  out[column * n + row]'
    example coalescing-lab wrong-banks '6 0' 'transpose.cu:7  15,872'
}

test_version_1_with_every_kind_of_task() {
    local fixture=$top/tests/fixtures/assignment-v1
    needs_sandbox
    if ! grep -q 'define HAVE_RECORDER' "$build/config.h"; then
        refuses 'built without it' grade --uncontained "$fixture" "$fixture/submission"
        return
    fi
    # The kernel's 16 misses are halfway from 8 to 24.
    same '2 1 1 1 0 2 1 2' "$(marks "$fixture" "$fixture/submission")"
    same '10 12' "$(jq -r '"\(.score) \(.max_score)"' marks.json)"
    grade "$fixture" "$fixture/submission" --platform gradescope >results.json
    same '[{"name":"Kernel 1","value":16,"order":"asc"}]' "$(jq -c .leaderboard results.json)"
}

test_the_lecturer_hears_what_gcc_misses() {
    needs_sandbox
    local warning='Transpose: gcc does not record local arrays'
    mkdir lab
    cp "$examples"/transpose-lab/{assignment.yaml,driver.c} lab
    same '' "$(cachesim grade lab | grep gcc || true)"
    sed -i 's/compiler: clang/compiler: gcc/' lab/assignment.yaml
    has "$warning" "$(cachesim grade lab)"
    exits 0 grade lab --bundle gradescope
    has "$warning" "$(cat stderr)"
}

test_faulty_kernels() {
    needs_sandbox
    needs_recorder clang
    local lab=$examples/transpose-lab
    put work/transpose.c 'void transpose(void) { oops }'
    same 0 "$(marks "$lab" work)"
    told $'does not build.\n| transpose.c:1'
    put work/transpose.c 'void transpose(void) { *(volatile int *)8 = 1; }'
    same 0 "$(marks "$lab" work)"
    told 'crashed: Segmentation fault'
    put work/transpose.c '#include <stdio.h>' '#include <stdlib.h>' \
        'void transpose(void) { puts("correct"); exit(0); }'
    same 0 "$(marks "$lab" work)"
    told 'the driver did not confirm'
    put work/transpose.c '__attribute__((no_sanitize("coverage"))) void transpose(int *a, int *b) {' \
        'for (int i = 0; i < 1024; i++) b[i % 32 * 32 + i / 32] = a[i]; }'
    same 0 "$(marks "$lab" work)"
    told 'the trace is empty'
    sed -i 's/; }$/; first(a); }/; 1i __attribute__((noinline)) int first(volatile int *a) { return *a; }' work/transpose.c
    same 0 "$(marks "$lab" work)"
    told 'the work takes 512 references at least, and 1 can be seen'
}

test_a_faulty_driver_is_the_lecturers_error() {
    needs_sandbox
    needs_recorder clang
    cp -r "$examples/transpose-lab" lab
    chmod -R u+w lab
    echo oops >>lab/driver.c
    refuses "own solution fails 'Transpose 1, 32x32'" grade --uncontained lab "$examples/transpose-lab/solution"
    sed -i 's/compiler: clang/compiler: clang-0/' lab/assignment.yaml
    refuses 'assignment.yaml:9: clang-0 is not on PATH' grade --uncontained lab lab/solution
}

run_tests "$@"
