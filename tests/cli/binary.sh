#!/usr/bin/env bash
# Recording under Valgrind.
# shellcheck source=tests/cli/lib.bash
source "$(dirname "$0")/lib.bash"

programs=$top/tests/programs

# usage: build_plain FLAG...
build_plain() {
    needs_valgrind
    gcc -O2 -g -pthread -o plain "$programs/unhooked.c" "$@"
}

test_the_first_level_counts_are_cachegrinds() {
    needs_valgrind
    seq 3000 | tac >numbers
    local same_surroundings=(env -i "PATH=$PATH") theirs
    "${same_surroundings[@]}" valgrind --tool=cachegrind --cache-sim=yes --I1=32768,8,64 --D1=32768,8,64 \
        --LL=8388608,16,64 --cachegrind-out-file=counts gzip -c numbers >theirs.gz 2>log
    "${same_surroundings[@]}" cachesim record -o trace.gz gzip -- -c numbers >ours.gz
    cmp ours.gz theirs.gz
    theirs=$(awk '/^summary:/ { print $2, $3, $6 + $9 }' counts)
    same "$theirs" "$(json '.caches | "\(.I1.fetches) \(.I1.misses) \(.D1.misses)"' -c cachegrind.yaml trace.gz)"
    # A pipe cannot be read again, so no fetch is left out of it.
    same "$(json .caches -c cachegrind.yaml trace.gz)" "$(json .caches -c cachegrind.yaml < <(cat trace.gz))"
}

test_globals_blocks_and_fields_have_their_names() {
    build_plain
    exits 0 record ./plain -- heap
    same '0/10 0/27 0/60 50/50 0/40 0/41 10/20' "$(uses plain.gz before inside called points large aligned fresh)"
    same '[["fresh.next",10,10],["fresh.weight",0,10],["points.x",50,0],["points.y",0,50]]' \
        "$(json '[.by[] | select(.name | test("^(fresh|points)[.]")) | [.name, .reads, .writes]] | sort' \
            --by field plain.gz)"
    same "$(grep -n 'points\[i\].y =' "$programs/unhooked.c" | cut -d: -f1) main" \
        "$(json '.by[] | select(.reads == 50 and .writes == 50) | "\(.line) \(.function)"' --by source plain.gz)"
}

test_a_freed_block_is_not_blamed_for_the_clearing_of_the_next() {
    build_plain
    exits 0 record ./plain -- reuse
    same '0/13 0/15' "$(uses plain.gz cleared last)"
    # The allocator leaves a few words of its own in a block that it takes back.
    same '[true,true]' "$(json '[.by[] | select(.name | IN("freed", "moved")) | .writes < 12 + 8]' \
        --by variable plain.gz)"
}

test_symbols_of_cxx_are_readable() {
    needs_valgrind
    echo 'volatile int cells __asm__("_ZN4grid5cellsE"); int main(void) { cells = 1; }' >mangled.c
    gcc -o mangled mangled.c
    exits 0 record ./mangled
    same 0/1 "$(uses mangled.gz grid::cells)"
}

test_a_static_program_and_a_stripped_one() {
    build_plain -static
    exits 0 record ./plain -- heap
    same '0/10 0/40 10/20' "$(uses plain.gz before large fresh)"
    build_plain -s
    exits 0 record ./plain -- heap
    same '[[0,40],[0,41],[10,20]]' \
        "$(json '[.by[] | select(.name | startswith("(heap from plain+0x")) | [.reads, .writes]] | sort' \
            --by variable plain.gz)"
}

test_only_in_follows_calls_inlining_leaps_and_threads() {
    build_plain
    exits 0 record --only-in outlined ./plain
    same '- 0/20 0/30 - -' "$(uses plain.gz before inside called points after)"
    exits 0 record --only-in outlined ./plain -- leap
    same '- 0/20 0/30 - -' "$(uses plain.gz before inside called points after)"
    exits 0 record --only-in inlined ./plain
    same '- 0/7 0/30 - -' "$(uses plain.gz before inside called points after)"
    exits 0 record --only-in use_threads ./plain -- threads
    same '- 0/32 -' "$(uses plain.gz inside own after)"
    rm plain.gz
    refuses "no code from a function called 'nothing'" record --only-in nothing ./plain
    [[ ! -e plain.gz ]]
    cachesim record --only-in memset ./plain 2>stderr || same 2 $?
    has 'libc.so.6 picks one of several versions of memset' "$(cat stderr)"
}

test_threads_are_told_apart_and_warned_of() {
    build_plain
    exits 0 record --parallel-only ./plain -- threads
    has 'understates their sharing' "$(cat stderr)"
    same '- 0/32 0/2' "$(uses plain.gz before own atomic)"
    same true "$(json '.caches.L1.cores | length > 1' plain.gz)"
    exits 0 record --parallel-only ./plain
    has 'empty, since no reference was made while there were several threads' "$(cat stderr)"
    refuses '--quantum is for a program that cachesim builds' record --quantum 1 ./plain
}

test_the_limit_is_exact_and_the_program_runs_on() {
    needs_valgrind
    exits 0 record --limit 12345 seq -- 100000
    same '100000 12345' "$(tail -n 1 stdout) $(json .references info seq.gz)"
    has 'ran on unrecorded after the --limit of 12,345' "$(cat stderr)"
    exits 0 record --limit 1000 --stop-at-limit -o endless.gz sh -- -c 'while :; do :; done'
    has 'was stopped at the --limit' "$(cat stderr)"
}

test_marks_work_under_the_plain_compiler() {
    needs_valgrind
    printf '%s\n' '#include <cachesim-marks.h>' 'volatile int all[9];' 'int main(void) { int i; all[0] = 1;' \
        'CACHESIM_NAME(all + 4, 8, "middle"); CACHESIM_BEGIN();' \
        'for (i = 0; i < 9; i++) all[i] = 2;' 'CACHESIM_END(); all[0] = 3; return 5; }' >marked.c
    mkdir installed
    echo '#error an older header' >installed/cachesim-marks.h
    C_INCLUDE_PATH=installed exits 5 record --binary --compiler gcc marked.c -std=c89 -Wall -Wextra -Wpedantic -Wcast-qual -Werror
    same '0/7 0/2' "$(uses marked.gz all middle)"
    same main "$(json '[.by[].name] | join(" ")' --by function marked.gz)"
    gcc -I"$top/tools/record/pthread" -o marked marked.c
    exits 5 record env -- ./marked
    has 'all that ran before it is recorded' "$(cat stderr)"
}

test_an_ignored_pragma_is_noted() {
    needs_valgrind
    printf '%s\n' 'int main(void) {' '#pragma omp parallel' '{} }' >team.c
    exits 0 record --binary --compiler gcc team.c
    has 'ignored without -fopenmp' "$(cat stderr)"
}

test_wide_and_masked_vectors_are_recorded_as_they_run() {
    needs_valgrind
    grep -qw avx2 /proc/cpuinfo || skip 'no AVX2'
    printf '%s\n' '#include <immintrin.h>' '#include <cachesim-marks.h>' \
        '_Alignas(32) float wide[16], few[8]; volatile int on = -1;' 'int main(void) {' \
        '__m256i mask = _mm256_setr_epi32(on, 0, 0, on, 0, on, 0, 0); CACHESIM_BEGIN();' \
        '_mm256_store_ps(wide + 8, _mm256_maskload_ps(few, mask)); CACHESIM_END(); }' >avx.c
    exits 0 record --binary --compiler gcc avx.c -mavx2
    same '3/0 0/1' "$(uses avx.gz few wide)"
    cachesim convert --to lackey avx.gz | grep -q '^ S .*,32$'
}

test_the_compiled_way_points_to_this_one() {
    needs_recorder clang g++
    printf '%s\n' '#include <set>' 'int main(int n, char **) { std::set<int> s{n, 2}; return *++s.begin(); }' >set.cpp
    exits 2 record set.cpp
    has 'only --binary records that: std::map and std::set' "$(cat stderr)"
    [[ $(host_cpu) == x86_64 ]] || return 0
    printf '%s\n' 'typedef float v __attribute__((vector_size(32))); v a;' \
        'int main(void) { a = __builtin_ia32_sqrtps256(a); }' >avx.c
    refuses 'record it with --binary' record --compiler gcc avx.c -mavx2
}

test_input_output_and_status_pass_through() {
    needs_valgrind
    # shellcheck disable=SC2016 # the script's own
    write_script wrapper 'read -r word; echo "$word $1" >&2; cd /; exec tr a-z A-Z'
    mkdir '100% scratch'
    printf 'first\nsecond\n' | TMPDIR='100% scratch' exits 0 record ./wrapper -- --flag
    same SECOND "$(cat stdout)"
    has 'first --flag' "$(cat stderr)"
    has "went on to run $(command -v tr) in its place" "$(cat stderr)"
    has '(data of tr)' "$(json '.by[].name' --by variable wrapper.gz)"
    exits 1 record false
}

test_a_bad_ending_leaves_a_trace_and_a_child_leaves_none() {
    build_plain
    exits 139 record ./plain -- crash
    has 'ended by signal 11' "$(json '.traces[0].cut_short' plain.gz)"
    same '50/50 -' "$(uses plain.gz points after)"
    exits 0 record ./plain -- fork
    has 'started 1 other process, which is not recorded' "$(cat stderr)"
    same 0/40 "$(uses plain.gz after)"
    cachesim record ./plain -- wait >said &
    await grep -q waiting said
    kill $!
    wait $! || same 143 $?
    has 'ended by signal 15' "$(json '.traces[0].cut_short' plain.gz)"
}

test_what_is_missing_is_named() {
    needs_valgrind
    mkdir empty
    PATH=$build:$PWD/empty cachesim record /bin/true 2>stderr || same 2 $?
    has 'needs Valgrind, which is not on PATH; install valgrind' "$(cat stderr)"
    printf '\177ELF\1\1\1' >old
    head -c 200 /bin/true >broken
    chmod +x old broken
    refuses 'only 64-bit programs' record ./old
    refuses 'Valgrind could not run broken' record ./broken
    refuses 'say ./old' record old
    cachesim cc -o hooked "$programs/unhooked.c"
    refuses 'full of hooks' record --binary ./hooked
    same '' "$(find . -name '*.gz*')"
}

test_stored_traces_of_version_3_open() {
    # tests/programs/unhooked.c under --only-in outlined; and the sum of 1,000 elements on two threads.
    same '0/20 0/30' "$(uses "$top/tests/fixtures/binary-v3.gz" inside called)"
    same 1000/1000 "$(uses "$top/tests/fixtures/pthread-v3.gz" array)"
}

run_tests "$@"
