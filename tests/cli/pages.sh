#!/usr/bin/env bash
# What needs no browser; tests/browser looks at the pages themselves.
# shellcheck source=tests/cli/lib.bash
source "$(dirname "$0")/lib.bash"

# usage: data QUERY PAGE
data() {
    sed -n 's|^<script type="application/json" id="data">\(.*\)</script>$|\1|p' "$2" | jq -cr "$1"
}

test_a_page_changes_nothing_that_is_printed() {
    local command words
    for command in 'run -c smp.yaml' 'run --json' 'run --csv' steps reuse 'sweep --vary L1.ways=1,2'; do
        read -ra words <<<"$command"
        same "$(cachesim "${words[@]}" "$top/traces/sample.txt")" \
            "$(cachesim "${words[@]}" "$top/traces/sample.txt" --html page.html)"
        same "${words[0]}" "$(data .page page.html)"
    done
}

test_a_page_is_the_same_every_time() {
    cachesim -c smp.yaml "$top/traces/sample.txt" --html 1.html --svg 1.svg >/dev/null
    cachesim -c smp.yaml "$top/traces/sample.txt" --html 2.html --svg 2.svg >/dev/null
    cmp 1.html 2.html
    cmp 1.svg 2.svg
}

test_periods_double_and_keep_every_miss() {
    # 1,000 references fit 125 periods of 8; each misses, in set 0 or 1 by turns.
    awk 'BEGIN { for (i = 0; i < 1000; i++) printf "r %x\n", 64 * i }' >trace
    cachesim --cache 128 trace --html page.html >/dev/null
    same '[8,[125,125],[4]]' "$(data '.timeline | [.period] +
        (.heat[0].misses | [map(length), (flatten | unique)])' page.html)"
}

test_traffic_runs_from_one_core_to_another() {
    printf '0 w 0\n1 r 0\n1 w 0\n' >trace
    cachesim trace --html mesi.html >/dev/null
    same '[[[0,1],[0,0]],[[0,0],[1,0]]]' "$(data '.timeline | [.supplied, .invalidated]' mesi.html)"
    cachesim --protocol dragon trace --html dragon.html >/dev/null
    same '[[0,0],[1,0]]' "$(data .timeline.updated dragon.html)"
}

test_many_cores_stay_under_the_limit() {
    awk 'BEGIN { for (i = 0; i < 20000; i++) printf "%d w %x\n", i % 256, i % 1021 * 8 }' >trace
    cachesim -c desktop.yaml --set L2.size=32K trace --html page.html >/dev/null
    (($(wc -c <page.html) < 5000000))
    same 16 "$(data '.timeline.invalidated | length' page.html)"
}

test_shards_merge_into_the_chart_of_the_whole_sweep() {
    local sweep=(sweep --vary L1.size=1K..8K "$top/traces/sample.txt")
    cachesim "${sweep[@]}" --plot amat --svg whole.svg >/dev/null
    cachesim "${sweep[@]}" --shard 1/2 -o 1.json
    cachesim "${sweep[@]}" --shard 2/2 -o 2.json
    cachesim sweep --merge 1.json 2.json --plot amat --svg merged.svg >/dev/null
    cmp whole.svg merged.svg
    has 'Average memory access time' "$(cat whole.svg)"
}

test_merged_shards_remember_the_warm_up_and_the_fixed_machine() {
    local sweep=(sweep --vary L1.size=1K..2K --ways 2 --warmup 3 --limit 10 trace)
    awk 'BEGIN { for (i = 0; i < 30; i++) printf "r a%x\n", i }' >trace
    cachesim "${sweep[@]}" --shard 1/2 -o 1.json
    cachesim "${sweep[@]}" --shard 2/2 -o 2.json
    has 'after a warm-up of 3, up to the limit' \
        "$(cachesim sweep --merge 1.json 2.json --html page.html)"
    same '[null,2]' "$(data '.fixed[0].config.caches[0] | [.size, .ways]' page.html)"
}

test_a_lone_cache_has_no_upgrade_that_a_book_could_call_a_miss() {
    has '1 miss (50.00%) and 1 hit' "$(cachesim steps --book hennessy --seq 'R 0, W 0' --html p.html)"
    same '["miss","hit",1]' "$(data '.machines[0] | [.steps[].row.result, .total_misses]' p.html)"
}

test_steps_after_a_warm_up_count_as_a_run_does() {
    local window=(--cache 128 --line 16 --ways 2 --warmup 5 --limit 9 trace)
    awk 'BEGIN { for (i = 0; i < 30; i++) printf "%d w %x\n", i % 2, i * i % 7 * 16 }' >trace
    same "$(json .caches run --classify "${window[@]}")" "$(json .caches steps "${window[@]}")"
    same "$(json '.steps[5:14] | map(.why)' steps --cache 128 --line 16 --ways 2 trace)" \
        "$(json '.steps | map(.why)' steps "${window[@]}")"
    refuses 'leaves none to count' steps --warmup 30 trace
    refuses 'is for a trace' steps --warmup 1 --seq 1,2
}

test_a_bad_name_or_a_failed_run_writes_nothing() {
    echo 'r 0' >trace
    printf 'r 0\nr what\n' >bad
    echo old >page.html
    refuses 'would replace this input' trace --html trace
    refuses 'need a file each' trace --html page.html --svg page.html
    refuses 'needs the name of a file' trace --html --json
    refuses 'missing/page.html' reuse trace --html missing/page.html
    refuses 'bad:2' bad --html page.html
    refuses '--plot needs --svg' sweep --vary L1.ways=1,2 trace --plot amat
    refuses 'no chart to draw' sweep --vary L1.ways=1,2 trace --plot messages --svg chart.svg \
        --html page.html
    same 'r 0 old' "$(cat trace) $(cat page.html)"
    same 'bad page.html stderr stdout trace' "$(echo *)"
}

run_tests "$@"
