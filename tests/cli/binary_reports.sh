#!/usr/bin/env bash
# Reports on a trace that has fetches and libraries.
# shellcheck source=tests/cli/lib.bash
source "$(dirname "$0")/lib.bash"

# usage: recorded plain|threaded|stripped
# Each is recorded once, for all the tests.
recorded() {
    needs_valgrind
    [[ -f ../$1.gz ]] || (
        cd ..
        cp "$top/tests/programs/walks_and_names.c" walks.c
        tail -n 3 walks.c >cell.h
        [[ -f walks ]] || gcc -O1 -g -pthread -o walks walks.c
        strip -o bare walks
        case $1 in
        plain) exits 0 record -o plain.gz ./walks ;;
        threaded) exits 0 record -o threaded.gz ./walks -- thread ;;
        stripped) exits 0 record -o stripped.gz ./bare ;;
        esac
    )
    ln -s "../$1.gz" .
}

test_rows_sum_to_the_totals() {
    recorded plain
    # shellcheck disable=SC2016
    local sums='def sums(f): [.groupings[] | map(f) | add] | unique[];'
    same true "$(json "$sums"'[sums(.references), sums(.fetches), sums(.data_misses), sums(.fetch_misses),
        sums(.misses_in.LL), sums(.of_fetches.misses_in.LL)] == [.references] + (.caches |
        [.I1.fetches, .D1.misses, .I1.misses, .LL.misses, .LL.fetch_misses])' \
        -c cachegrind.yaml --by variable,source,function,field,library plain.gz)"
    same true "$(json "$sums"'[sums(.misses), sums(.fetch_misses), sums(.conflict)] ==
        (.caches.L1 | [.misses, .fetch_misses, .conflict])' --classify --by library,variable plain.gz)"
    same true "$(json '[.by[].references] | add' --set L1.holds=data --by library plain.gz |
        jq ". == $(json '.reads + .writes' info plain.gz)")"
}

test_a_function_has_one_row_and_a_short_name() {
    recorded plain
    # Each of 600 by 100 cells is read and stored, on lines of two files. The return is a read too.
    same '[["walks",60001,60000]]' "$(json '[.by[] | select(.name | test("merge")) |
        [.library, .reads, .writes]]' -c cachegrind.yaml --by function plain.gz)"
    exits 0 -c cachegrind.yaml --by function --csv plain.gz
    has 'function,library,reads,writes,fetches,misses,share,data_misses,fetch_misses,LL misses' "$(head -n 1 stdout)"
    has '"void space::sorter<std::pair<int, long> >::merge<std::pair<' "$(sed -n 2p stdout)"
    exits 0 -c cachegrind.yaml --by function --callgrind counts plain.gz
    has 'space::sorter<>::merge<>()  ' "$(grep -A 1 'data misses  ' stdout)"
    has 'sorter<>::operator<<()  ' "$(grep -A 2 'data misses  ' stdout)"
    has 'fetches  fetch misses' "$(cat stdout)"
    has 'events: D1m I1mr LLm Ir L1m Dr Dw' "$(cat counts)"
    grep -q '^ob=([0-9]*) walks$' counts
    grep -q '^fi=' counts
}

test_a_stripped_program_is_told_how_to_get_names() {
    recorded stripped
    exits 0 --by function,source,library --json stripped.gz
    same '(no function in bare),(no line in bare),bare' "$(jq -r '[.groupings[][0].name] | join(",")' stdout)"
    same 1 "$(grep -c 'bare has no names' stderr)"
    has 'holds=data leaves them out' "$(cat stderr)"
    same '[]' "$(jq -c .findings stdout)"
    has 'Not searched: 100%' "$(jq -r '.findings_leave_out[]' stdout)"
}

test_findings_are_of_data_and_do_not_depend_on_idle_fetches() {
    recorded plain
    local found
    found=$(json .findings -c cachegrind.yaml --by variable plain.gz)
    # Seven of each line's eight doubles miss for nothing.
    same '[["columns","sheet",525]]' "$(jq -c 'map([.pattern, .variable, (.misses / 100 | round)])' <<<"$found")"
    # Under a limit the reader gives every fetch.
    same "$found" "$(json .findings -c cachegrind.yaml --by variable --limit 100000000 plain.gz)"
    same "$found" "$(json .findings --ways 8 --set L1.holds=data --by variable plain.gz)"
}

test_threads_get_no_clean_bill() {
    recorded threaded
    exits 0 -c smp.yaml --sharing --html page.html threaded.gz
    has 'long turns hide sharing' "$(sed '/^Totals/,$d' stdout)"
    has 'there may be far more' "$(cat stdout)"
    has 'long turns hide sharing' "$(cat page.html)"
    has '"by_library"' "$(cat page.html)"
}

test_annotation_leaves_out_the_libraries_lesser_lines() {
    recorded plain
    exits 0 -c cachegrind.yaml --annotate plain.gz
    same '60,000' "$(awk '/return sheet/ { print $1; exit }' stdout)"
    (($(wc -l <stdout) < 200)) || fail "$(cat stdout)"
}

test_diff_and_a_trace_with_no_libraries() {
    recorded plain
    recorded threaded
    local compiled=$top/tests/fixtures/release-1.0/sum.gz
    same '[0,true]' "$(json '[(.groupings.function[] | select(.name | test("merge")) | .change.fetches),
        .change.fetches == ([.groupings.library[].change.fetches] | add)]' \
        diff -c cachegrind.yaml --by function,library plain.gz threaded.gz)"
    exits 0 diff --force "$compiled" plain.gz
    has 'only plain.gz was recorded by Valgrind' "$(cat stderr)"
    refuses 'and no libraries' --by library "$compiled"
    refuses 'and no libraries' diff --by library plain.gz "$compiled"
    refuses 'and no libraries' -c t4.yaml --by library "$top/tests/fixtures/release-1.0/transpose.gz"
}

run_tests "$@"
