#!/usr/bin/env bash
# --by, --annotate and --callgrind.
# shellcheck source=tests/cli/lib.bash
source "$(dirname "$0")/../cli/lib.bash"

transpose=$top/tests/fixtures/release-1.0/transpose.gz

# `cells` is 1,024 lines of 64 bytes: more than L1 holds, and less than L2. So each of the two walks
# misses 1,024 times in L1, and only the first in L2.
record_walks() {
    needs_recorder
    cat >walks.c <<'END'
struct cell { volatile long key, value; char rest[48]; };
_Alignas(64) struct cell cells[1024];
__attribute__((noinline)) void fill(void) {
    for (int i = 0; i < 1024; i++) {
        cells[i].key = i;
    }
}
/* 8 */
/* 9 */
/* 10 */
/* 11 */
/* 12 */
__attribute__((noinline)) void add(void) {
    for (int i = 0; i < 1024; i++) {
        cells[i].value += 1; /* NOTE */
    }
}
int main(void) {
    fill();
    add();
}
END
    sed -i "s|NOTE|${1:-}|" walks.c
    exits 0 record -o t.gz walks.c
}

counts='[.name, .reads, .writes, .misses_in.L1D, .misses_in.L2]'

test_functions_have_the_misses_of_each_level() {
    record_walks
    same '[["add",1024,1024,1024,0],["fill",0,1024,1024,1024]]' \
        "$(json "[.by[] | $counts]" -c desktop.yaml --by function t.gz)"
    same 'function,file,reads,writes,misses,share,L2 misses,L3 misses
add,walks.c,1024,1024,1024,50.00%,0,0
fill,walks.c,0,1024,1024,50.00%,1024,1024' "$(cachesim -c desktop.yaml --by function --csv t.gz 2>stderr)"
}

test_fields_are_named_after_their_variable() {
    record_walks
    same '[["cells.value",1024,1024,1024,0,"cells","value"],["cells.key",0,1024,1024,1024,"cells","key"]]' \
        "$(json "[.by[] | $counts + [.variable, .field]]" -c desktop.yaml --by field t.gz)"
}

test_an_old_trace_has_no_fields_and_says_so() {
    exits 0 --by field --json "$top/tests/fixtures/pthread-v1.gz"
    has 'names no fields; record it again' "$(cat stderr)"
    same true "$(jq 'all(.by[]; .field == null and .name == .variable)' stdout)"
}

test_several_groupings_are_each_as_alone() {
    local run words
    for run in "-c desktop.yaml $top/tests/fixtures/pthread-v1.gz" "-c t4.yaml $transpose"; do
        read -ra words <<<"$run"
        same "$(cachesim "${words[@]}" --by source,variable)" \
            "$(cachesim "${words[@]}" --by source --by variable,source)"
        same "$(json .by "${words[@]}" --by source)" "$(json .by "${words[@]}" --by source,variable)"
        same "$(json .by "${words[@]}" --by variable)" \
            "$(json .groupings.variable "${words[@]}" --by source,variable)"
        same null "$(json .groupings "${words[@]}" --by source)"
        cachesim "${words[@]}" --by source,variable --csv >both
        has by,name,where,reads, "$(head -1 both)"
        same "$(cachesim "${words[@]}" --by variable --csv | sed 1d)" "$(sed -n 's/^variable,//p' both)"
    done
    refuses "--by must be variable, source, function, field or library, not 'line'" --by variable,line "$transpose"
    refuses "not ''" --by variable, "$transpose"
}

test_bash_completes_a_list_of_groupings() {
    # shellcheck source=tools/cachesim/completion.bash
    source "$top/tools/cachesim/completion.bash"
    COMP_WORDS=(cachesim diff --by 'source,f') COMP_CWORD=3
    _cachesim cachesim source,f --by
    same 'source,function source,field' "${COMPREPLY[*]}"
}

# A 64 x 64 matrix is 128 warps and 512 sectors. The plain kernel stores a sector for each thread,
# and the unpadded tile's column takes 31 extra passes.
test_kernels_are_functions() {
    same '[["plain",4608,0],["tiled<0>",1024,3968],["tiled<1>",1024,0]]' \
        "$(json '[.by[] | [.name, .sectors, .conflicts]] | sort' -c t4.yaml --by function "$transpose")"
    same 512 "$(json '[.by[].misses_in.L2] | add' -c t4.yaml --by variable "$transpose")"
    has ' 256 4,608 0 512 512 41.4% 16 out[x * n + y]' \
        "$(cachesim -c t4.yaml --annotate "$transpose" | tr -s ' ')"
}

test_annotation_has_counts_context_and_gaps() {
    record_walks
    cachesim -c desktop.yaml --annotate t.gz | sed -n '/^-- /,$p' | tr -s ' ' >listing
    same '-- walks.c: 100.0% of the first-level misses' "$(head -1 listing)"
    has $'\n1,024 1,024 1,024 1,024 50.0% 5 cells[i].key = i;\n' "$(cat listing)"
    has $'\n2,048 1,024 0 0 50.0% 15 cells[i].value += 1;' "$(cat listing)"
    has $' 8 /* 8 */\n ...\n 12 /* 12 */\n' "$(cat listing)"
    same $' 18 int main(void) {\n ...' "$(tail -2 listing)"
    has '50.0% capacity 15' "$(cachesim -c desktop.yaml --annotate --classify t.gz | tr -s ' ')"
    refuses 'not both' --annotate --json t.gz
    refuses '--annotate takes one -c' -c 2way.yaml -c direct.yaml --annotate t.gz
}

test_control_codes_in_source_do_not_reach_the_terminal() {
    record_walks $'a\e[2Jb\xc2\x9bc\x7fd\x9be\xe2\x80\xaef'
    has '/* a [2Jb c d?e f */' "$(cachesim --annotate t.gz)"
}

test_missing_source_gets_a_note() {
    needs_recorder
    printf '%s\n' 'volatile int x;' '#line 7 "gone.c"' 'int main(void) { x = 1; }' >here.c
    exits 0 record -o t.gz here.c
    exits 0 --annotate t.gz
    has 'holds no source for gone.c' "$(cat stderr)"
    has ' 1 1 100.0% 7 main' "$(tr -s ' ' <stdout)"
}

test_callgrind_annotate_reads_the_profile() {
    needs_recorder callgrind_annotate
    record_walks
    exits 0 -c desktop.yaml --callgrind out t.gz
    same "$(cachesim -c desktop.yaml t.gz 2>stderr)" "$(cat stdout)"
    callgrind_annotate --show-percs=no --show=L1m,LLm,Dr,Dw out 2>warnings | tr -s ' ' >listing
    same '' "$(cat warnings)"
    has '2,048 1,024 1,024 2,048 PROGRAM TOTALS' "$(cat listing)"
    has '1,024 0 1,024 1,024 walks.c:add' "$(cat listing)"
    has '1,024 1,024 0 1,024 cells[i].key = i;' "$(cat listing)"
}

test_a_profile_parts_the_functions_of_one_line() {
    command -v callgrind_annotate >/dev/null || skip 'no callgrind_annotate'
    exits 0 -c t4.yaml --callgrind out "$transpose"
    callgrind_annotate --show-percs=no --show=Sectors,Conflicts out | tr -s ' ' >listing
    has '1,024 3,968 transpose.cu:tiled<0>' "$(cat listing)"
    has '1,024 0 transpose.cu:tiled<1>' "$(cat listing)"
}

test_a_trace_with_no_symbols_is_told_what_it_can_do() {
    local option words
    echo 'r 0' >t
    for option in '--by function' --annotate '--callgrind out'; do
        read -ra words <<<"$option"
        refuses "${words[0]} needs the names of variables and lines" "${words[@]}" t
        has 'cachesim record -o' "$(cat stderr)"
    done
    [[ ! -e out ]]
    refuses 'No such file' --annotate absent
}

run_tests "$@"
