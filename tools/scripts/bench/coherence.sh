#!/usr/bin/env bash
# MESI on 4 and 64 cores against one core, on the same addresses.
# shellcheck source=tools/scripts/bench/lib.sh
source "$(dirname "$0")/lib.sh"
set -eu

# usage: deal TRACE CORES TURN
deal() {
    awk -v cores="$2" -v turn="$3" '{ print int(NR / turn) % cores, $1 == 1 ? "w" : "r", $2 }' \
        "$traces/$1.din" >"$work/$2.txt"
}

round() {
    local cores
    for cores in 1 4 64; do measure "$trace-$cores" cachesim --ways 8 --protocol mesi "$work/$cores.txt"; done
}

have valgrind || exit 0
need_trace real.din random.din
heading 'Times slower than'
for trace in real random; do
    for cores in 1 4 64; do deal $trace $cores "$([[ $trace == real ]] && echo 10000 || echo 1)"; done
    alternate round
    row "$trace addresses, 1 core: 4 cores" $trace-4 $trace-1 slower
    row "$trace addresses, 4 cores: 64 cores" $trace-64 $trace-4 slower
done
