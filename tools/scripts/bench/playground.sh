#!/usr/bin/env bash
# The playground against the command, in each browser. Run tests/browser/run first, to install them.
# shellcheck source=tools/scripts/bench/lib.sh
source "$(dirname "$0")/lib.sh"
set -eu

"$top/tools/playground" "$work/playground.html"
echo "The page has $(wc -c <"$work/playground.html") bytes"
awk 'BEGIN { srand(1); for (n = 0; n < 1e6; n++)
    printf "%s %x\n", rand() < 0.3 ? "w" : "r", rand() < 0.9 ? n * 4 % 2^20 : int(rand() * 2^22) * 4 }' \
    >"$work/million.txt"
gzip -k "$work/million.txt"
cachesim record -o "$work/sum.gz" sum -- 4 100000 &>/dev/null

CHROMIUM=$(command -v "${CHROMIUM:-chromium}") FIREFOX=$(command -v "${FIREFOX:-firefox-esr}") \
    node "$top/tests/browser/time-playground.mjs" "$work" "$rounds"
