#!/usr/bin/env bash
# shellcheck source=tests/cli/lib.bash
source "$(dirname "$0")/lib.bash"

# Three turns of a loop over eight lines. Under LRU, a cache that holds them all misses 8 times,
# and a smaller one 24 times.
turns() {
    for _ in 1 2 3; do printf 'r %x\n' 0 64 128 192 256 320 384 448; done
}

# usage: mixed SEED THREADS
mixed() {
    awk -v x="$1" -v threads="$2" 'BEGIN { for (i = 0; i < 3000; i++) {
        x = (x * 75 + 74) % 65537
        printf "%d %s %x\n", i % threads, substr("rrwi", x % 4 + 1, 1), int(x / 4) % 2048 } }'
}

test_the_runs_come_in_order_with_their_keys() {
    turns | gzip >loop.gz
    same '[["loop.gz",256,1,24],["loop.gz",256,"full",24],["loop.gz",512,1,8],["loop.gz",512,"full",8]]' \
        "$(json '[.runs[] | [.trace, .set["L1.size", "L1.ways"], .caches.L1.misses]]' \
            sweep --vary L1.size=256..512 --vary ways=1,full loop.gz)"
    same '[10,30,50,7]' "$(json '[.runs[].config.memory.latency]' \
        sweep --vary memory.latency=10..60+20,7 loop.gz)"
}

test_the_table_and_the_csv_hold_the_counts() {
    turns >loop
    same 'Trace    loop: 24 references, format plain

L1.size  accesses  misses  miss rate  write-backs    AMAT
256 B          24      24    100.00%            0  101.00
512 B          24       8     33.33%            0   34.33' "$(cachesim sweep --vary size=256,512 loop)"
    cachesim sweep --vary size=256,512 -o out.csv loop
    same 'trace,L1.size,cache,accesses,miss_rate,mpki
loop,256,L1,24,1.000000000,
loop,512,L1,24,0.333333333,' "$(cut -d, -f1-6 out.csv)"
}

test_misses_per_thousand_instructions_appear_where_the_trace_counts_them() {
    printf '# 0 100 200\n# 1 100 200\n# 0 200 100\n' >art
    has ',0.666666667,4.000000,' "$(cachesim sweep --vary ways=1 --csv art)"
    has 'per 1000 instr.' "$(cachesim sweep --vary ways=1 art)"
}

test_each_row_is_the_json_of_the_single_run() {
    mixed 1 1 >one
    mixed 2 3 >three
    local trace policy streams machine=(--cache 512 --ways 4 --warmup 100 --protocol none)
    for trace in one three; do for policy in lru plru lfu-aging opt; do
        for streams in '{}' '{count: 2, depth: 3}'; do
            json . "${machine[@]}" --replacement "$policy" --set "L1.streams=$streams" "$trace"
        done
    done; done >expected
    json '.runs[] | del(.trace, .set, .warmup)' sweep "${machine[@]}" one three \
        --vary replacement=lru,plru,lfu-aging,opt --vary 'streams={},{count: 2, depth: 3}' | cmp - expected
}

test_per_core_files_make_one_trace() {
    mixed 1 1 >p0
    mixed 2 1 >p1
    local order
    for order in round-robin timed; do
        same "$(json . --protocol dragon --per-core --interleave "$order" p0 p1)" \
            "$(json '.runs[1] | del(.trace, .set)' sweep --vary protocol=msi,dragon --per-core \
                --interleave "$order" p0 p1)"
    done
}

test_the_jobs_and_a_pipe_change_nothing() {
    mixed 3 1 >trace
    local sweep=(sweep --vary size=256..4K --vary 'replacement=lru,random,opt' --json)
    cachesim "${sweep[@]}" --jobs 1 <trace >expected
    mixed 3 1 | cachesim "${sweep[@]}" --jobs 5 | cmp - expected
}

test_an_impossible_combination_is_skipped_with_its_reason() {
    turns >loop
    local sweep=(sweep --vary 'size=128,1K' --vary 'ways=2,4' loop)
    same '[3,[{"L1.size":128,"L1.ways":4}]]' "$(json '[(.runs | length), [.skipped[].set]]' "${sweep[@]}")"
    has $'Skipped on loop:\n  L1.size=128 L1.ways=4: L1: ways x line' "$(cachesim "${sweep[@]}")"
    exits 0 "${sweep[@]}" --csv
    has 'skipped on loop: L1.size=128 L1.ways=4' "$(cat stderr)"
    refuses 'none of the machines is possible' sweep --cache 128 --vary ways=4,8 loop
}

test_a_failed_check_gives_status_one() {
    printf '0 r 0\n1 w 0\n0 r 0\n' >stale
    exits 1 sweep --vary protocol=mesi,none --check --json stale
    same '[true,false]' "$(jq -c '[.runs[].check.passed]' stdout)"
}

test_bad_input_is_refused_before_the_trace_is_read() {
    refuses "'ways'" sweep --vary L1.wayz=1,2 absent
    refuses "named 'L2'" sweep --vary L2.size=1M absent
    refuses lruu sweep --vary replacement=lru,lruu absent
    refuses 'is empty' sweep --vary size=64K..1K absent
    refuses 'a value is missing' sweep --vary size= absent
    refuses 'cannot start at 0' sweep --vary victim=0..8 absent
    refuses KEY=VALUES sweep --vary size absent
    refuses 'varied already' sweep --vary size=1K --vary l1.SIZE=2K absent
    refuses 'varied already' sweep --vary size=1K --vary caches.L1.size=2K absent
    refuses '512,000 caches' sweep --cores 256 --vary seed=1..2000+1 absent
    refuses 'only once' sweep --vary seed=1,2 - -
    refuses 'limit of 10,000' sweep --vary seed=1..1000000000+1 absent
    refuses '10,100 machines' sweep --vary seed=1..100+1 --vary memory.latency=0..100+1 absent
    refuses 'needs --slurm' sweep --vary seed=1,2 --shards 2 absent
    refuses 'I from 1 to N' sweep --vary seed=1,2 --shard 0/2 absent
    refuses 'absent: No such file' sweep --vary seed=1,2 - absent
    refuses 'say what to vary' sweep
}

test_a_failed_or_interrupted_sweep_leaves_the_old_file() {
    mkdir out
    echo old >out/results.csv
    turns >good
    { turns && echo 'r zz'; } >bad
    refuses bad:25 sweep --vary ways=1,2 -o out/results.csv good bad
    refuses 'replace this input' sweep --vary ways=1,2 -o ./good good
    mkfifo pipe
    cachesim sweep --vary ways=1,2 -o out/results.csv pipe &
    exec 3>pipe
    kill -KILL $!
    wait $! && fail "it was not killed"
    same 'out/results.csv:old' "$(grep -H '' out/*)"
    same results.csv "$(ls -A out)"
}

test_several_configs_are_compared_side_by_side() {
    # 0 and 8000 share a set of both, so they take turns in one way and both fit in two.
    printf 'r 0\nr 8000\nr 0\nr 8000\n' >trace
    exits 0 -c direct.yaml -c 2way.yaml trace
    has 'direct.yaml 2way.yaml' "$(tr -s ' ' <stdout)"
    has $' misses 4 2\n miss rate 100.00% 50.00%' "$(tr -s ' ' <stdout)"
    same '[["direct",1,4],["2way",1,2]]' \
        "$(json '[.runs[] | [.set.config, .config.cores, .caches.L1.misses]]' -c direct -c 2way <trace)"
    same 4 "$(json '.runs | length' sweep -c direct -c 2way --vary line=32,64 trace)"
    echo 'caches: [{size: 100}]' >odd.yaml
    refuses odd.yaml:1 -c direct -c odd.yaml trace
    refuses 'takes one -c' -c direct -c 2way --dump trace
}

test_merged_shards_are_the_same_bytes_as_the_whole() {
    mixed 1 1 >a
    mixed 2 2 >b
    local sweep=(sweep --set L1.holds=data --vary size=128..512 --vary 'ways=1,4' a b) count index form
    for count in 5 14; do
        for ((index = 1; index <= count; index++)); do
            cachesim "${sweep[@]}" --shard "$index/$count" -o "$index-of-$count.json"
        done
        for form in --json --csv --output=-; do
            cachesim "${sweep[@]}" "$form" >whole 2>&1
            cachesim sweep --merge ./*-of-"$count".json "$form" 2>&1 | cmp - whole
        done
    done
}

test_merging_refuses_what_does_not_make_one_sweep() {
    turns >trace
    local sweep=(sweep --vary 'ways=1,2,4' trace) index
    for index in 1 2 3; do cachesim "${sweep[@]}" --shard $index/3 >$index; done
    refuses '2 are missing: 1,3' sweep --merge 2
    refuses 'given twice' sweep --merge 1 2 2
    cachesim "${sweep[@]}" --shard 2/2 >half
    refuses 'one of 2 shards' sweep --merge 1 half
    cachesim "${sweep[@]}" --line 32 --shard 3/3 >other
    refuses 'another sweep' sweep --merge 1 2 other
    cachesim "${sweep[@]}" --warmup 1 --shard 3/3 >other
    refuses 'another sweep' sweep --merge 1 2 other
    turns | sed s/r/w/ >trace
    cachesim "${sweep[@]}" --shard 3/3 >other
    refuses 'another sweep' sweep --merge 1 2 other
    sed 's/"misses": 8/"misses": 7/' 3 >edited
    refuses 'has changed' sweep --merge 1 2 edited
    head -n 20 3 >short
    refuses 'short:21: this is no whole shard' sweep --merge 1 2 short
    cachesim "${sweep[@]}" --json >whole
    refuses 'this is no shard' sweep --merge whole
    refuses 'ordinary file' sweep --vary ways=1,2 --shard 1/2 <trace
}

test_a_shard_of_version_one_is_still_read() {
    local shard=$top/tests/fixtures/shard-v1.json
    same '[{"L1.ways":1},1,4]' "$(json '.runs[0] | [.set, .caches.L1.misses, .references]' sweep --merge "$shard")"
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' "$shard"; } >windows
    iconv -t UTF-16 "$shard" >wide
    cachesim sweep --merge "$shard" >expected
    cachesim sweep --merge windows | cmp - expected
    cachesim sweep --merge wide | cmp - expected
    jq '.shard.version = 2' "$shard" >newer
    refuses 'has version 2' sweep --merge newer
}

run_tests "$@"
