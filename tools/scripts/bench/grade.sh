#!/usr/bin/env bash
# usage: tools/scripts/bench/grade.sh
# Times each example's submissions on one core, and a class's answer sheets against reading them.
set -euo pipefail
# shellcheck source=tools/scripts/bench/lib.sh
source "$(dirname "$0")/lib.sh"

cd "$top/configs/assignments"
printf '%-46s %8s %8s %7s\n' 'On one core' s 'CPU, s' MB
for submission in */*/; do
    name=${submission//\//.}
    one() { measure "$name" taskset -c 0 cachesim grade "${submission%%/*}" "$submission"; }
    alternate one
    printf '%-46s %8.2f %8.2f %7.0f\n' "${submission%/}" "$(median "$name" wall)" \
        "$(median "$name" cpu)" "$(median "$name" memory)"
done

seq -f 's%g' 300 >"$work/roster"
printf '\n%-46s %8s %8s %7s\n' '300 answer sheets' 'ours, s' 'cat, s' ratio
for example in tutorial quiz; do
    cachesim quiz "$example" --roster "$work/roster" -o "$work/$example" 2>/dev/null
    marking() { measure "$example" cachesim grade "$example" --class "$work/$example/keys" --strict; }
    reading() { measure "$example.read" find "$work/$example/keys" -name '*.txt' -exec cat {} +; }
    alternate marking reading
    awk -v name="$example" -v ours="$(median "$example" wall)" -v cat="$(median "$example.read" wall)" \
        'BEGIN { printf "%-46s %8.3f %8.3f %7.1f\n", name, ours, cat, ours / cat }'
done
