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

# usage: print_row NAME TITLE
print_row() {
    awk -v name="$2" -v ours="$(median "$1" wall)" -v cat="$(median "$1.read" wall)" \
        'BEGIN { printf "%-46s %8.3f %8.3f %7.1f\n", name, ours, cat, ours / cat }'
}

seq -f 's%g' 300 >"$work/roster"
printf '\n%-46s %8s %8s %7s\n' '300 answer sheets' 'ours, s' 'cat, s' ratio
for example in tutorial quiz; do
    cachesim quiz "$example" --roster "$work/roster" -o "$work/$example" 2>/dev/null
    marking() { measure "$example" cachesim grade "$example" --class "$work/$example/keys" --strict; }
    reading() { measure "$example.read" find "$work/$example/keys" -name '*.txt' -exec cat {} +; }
    alternate marking reading
    print_row "$example" "$example"
done

# The drawn sheets again, as Canvas's download has them, into its gradebook.
mkdir "$work/canvas"
echo Student,ID >"$work/canvas.csv"
seq 48001 48300 | sed 's/.*/"Student, Some",&/' >>"$work/canvas.csv"
cachesim quiz quiz --roster "$work/canvas.csv" -o "$work/drawn" 2>/dev/null
for id in $(seq 48001 48300); do
    cp "$work/drawn/keys/$id/answers.txt" "$work/canvas/studentsome_${id}_7${id}_answers.txt"
done
zip -qrj "$work/canvas.zip" "$work/canvas"
marking_zip() {
    measure canvas cachesim grade quiz --class "$work/canvas.zip" --roster "$work/canvas.csv" \
        --gradebook canvas --feedback "$work/feedback" --strict
}
reading_zip() { measure canvas.read unzip -p "$work/canvas.zip"; }
alternate marking_zip reading_zip
print_row canvas "quiz, from Canvas's zip, with feedback"
