#!/usr/bin/env bash
# Recording whole programs under Valgrind, against Cachegrind. BENCH_PROGRAMS adds commands, one a line.
# shellcheck source=tools/scripts/bench/lib.sh
source "$(dirname "$0")/lib.sh"
set -eu

# Both runs of a program must hash alike.
export PYTHONHASHSEED=1 PERL_HASH_SEED=1

round() {
    measure "$name-cachegrind" valgrind --tool=cachegrind --cache-sim=yes --I1=32768,8,64 --D1=32768,8,64 \
        --LL=8388608,16,64 --cachegrind-out-file="$name.counts" "${command[@]}"
    measure "$name-record" cachesim record -o "$name.gz" "${command[0]}" -- "${command[@]:1}"
    measure "$name-run" cachesim -c cachegrind.yaml --by function --json "$name.gz"
    measure "$name-second" cachesim -c cachegrind.yaml --set I1.size=16K --set D1.size=64K "$name.gz"
    measure "$name-inclusive" cachesim -c desktop.yaml "$name.gz"
    paste <(tail -n 1 "$name-record.times") <(tail -n 1 "$name-run.times") |
        awk '{ print $1 + $4, $2 + $5, ($3 > $6 ? $3 : $6) }' >>"$name-both.times"
}

compare_counts() {
    local ours
    ours=$(jq -r '.caches | "\(.I1.misses) \(.D1.misses)"' "$name-run.out")
    awk -v ours="$ours" -v bytes="$(wc -c <"$name.gz")" '/^summary:/ { split(ours, our); data = $6 + $9
        printf "  misses in I1 %d and %d, in D1 %d and %d; %.2f bytes a data reference\n",
            our[1], $3, our[2], data, bytes / ($5 + $8)
        exit (our[1] / $3 - 1)^2 > 1e-4 || (our[2] / data - 1)^2 > 1e-4 }' "$name.counts"
}

have valgrind && have g++ || exit 0
cd "$work"
number=0
awk 'BEGIN { srand(1)
    for (i = 0; i < 20000; i++) for (n = 2 + int(rand() * 8); n--;) word[i] = word[i] sprintf("%c", 97 + int(rand()^2 * 26))
    for (i = 1; i <= 1200000; i++) printf "%s%s", word[int(1 / (rand() + 1e-9)^2) % 20000], i % 8 ? " " : "\n" }' >words
head -n 40000 words >fewer
printf '%s\n' 'import collections' 'counts = collections.Counter()' 'for line in open("fewer"):' \
    '    for word in line.split(): counts[word] += 1' 'print(counts.most_common(2))' >count.py
g++ -O2 -g -o tree "$top/tools/scripts/bench/tree.cpp"

while read -ra command; do
    [[ ${command[0]:-} ]] || continue
    have "${command[0]}" || continue
    name=program$((++number))
    heading "${command[*]##*/}: times Cachegrind's"
    alternate round </dev/null
    row 'record, and simulate by function' "$name-both" "$name-cachegrind" slower
    row 'a second machine' "$name-second" "$name-cachegrind" slower
    row 'desktop.yaml, which takes every fetch' "$name-inclusive" "$name-cachegrind" slower
    compare_counts
done <<END
gzip -c fewer
sort --parallel=1 words
/usr/bin/python3 count.py
./tree
${BENCH_PROGRAMS:-}
END

echo
for lines in 10000 150000; do
    head -n $lines words >some
    measure "memory-$lines" cachesim record -o some.gz gzip -- -c some
    measure "reading-$lines" cachesim -c cachegrind.yaml --by function some.gz
    printf 'gzip of %6d lines: %5.1f MB to record, %5.1f MB to simulate\n' $lines \
        "$(median "memory-$lines" memory)" "$(median "reading-$lines" memory)"
done
