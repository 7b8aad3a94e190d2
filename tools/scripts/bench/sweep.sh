#!/usr/bin/env bash
# usage: tools/scripts/bench/sweep.sh
# Times a sweep of 64 LRU caches against 64 runs of Dinero IV, and checks that their misses agree.
# It needs dineroIV on PATH, and takes a few minutes a round.
set -euo pipefail
BENCH_ROUNDS=${BENCH_ROUNDS:-1}
# shellcheck source=tools/scripts/bench/lib.sh
source "$(dirname "$0")/lib.sh"

have dineroIV || exit 0
need_trace real.din.gz
sweep=(cachesim sweep --vary L1.size=1K..128K --vary L1.ways=1..8 --vary 'L1.line=32,64' --json
    "$traces/real.din.gz")

# Dinero IV gets the text already inflated. A sweep is timed after every eight of its runs, so that
# both sides meet the same load.
both_sides() {
    local size ways line
    : >"$work/each.times"
    : >"$work/misses"
    for size in 1 2 4 8 16 32 64 128; do
        for ways in 1 2 4 8; do
            for line in 32 64; do
                measure each dineroIV -informat d -l1-usize "${size}k" -l1-uassoc "$ways" \
                    -l1-ubsize "$line" <"$traces/real.din"
                awk '/Demand Misses/ { print $3 }' "$work/each.out" >>"$work/misses"
            done
        done
        measure sweep "${sweep[@]}"
        measure one_job "${sweep[@]}" --jobs 1
    done
    awk '{ wall += $1; cpu += $2 } END { print wall, cpu, 0 }' "$work/each.times" >>"$work/dinero.times"
    agree 'The misses' "$(jq '.runs[].caches.L1.misses' "$work/sweep.out")" "$(cat "$work/misses")"
}

need_trace real.din
alternate both_sides
heading 'Against 64 runs of Dinero IV'
row '64 LRU caches, gzipped din' sweep dinero faster
row 'the same, with --jobs 1' one_job dinero faster
