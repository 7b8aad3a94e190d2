#!/usr/bin/env bash
# One machine on one trace, against Dinero IV if `dineroIV` is on PATH.
# shellcheck source=tools/scripts/bench/lib.sh
source "$(dirname "$0")/lib.sh"
set -eu

one=(--cache 32K --line 64 --ways 8)
dinero_one=(-informat d -l1-usize 32k -l1-ubsize 64 -l1-uassoc 8)
dinero_three=(-informat d -l1-isize 32k -l1-ibsize 64 -l1-iassoc 8 -l1-dsize 32k -l1-dbsize 64
    -l1-dassoc 8 -l2-usize 256k -l2-ubsize 64 -l2-uassoc 8 -l3-usize 8m -l3-ubsize 64 -l3-uassoc 16)
cat >"$work/three.yaml" <<'END'
caches:
  - {holds: instructions, size: 32K, ways: 8}
  - {holds: data, level: 1, size: 32K, ways: 8}
  - {size: 256K, ways: 8}
  - {size: 8M, ways: 16}
conventions: {miss_order: fill-first, full_line_write: no-fetch, flush_at_end: true}
END

# usage: ours NAME TRACE ARGUMENT...
ours() {
    measure "$1" cachesim --json "${@:3}" "$traces/$2"
}

# usage: same_counts OURS DINEROS COUNTER DINEROS-ROW
same_counts() {
    agree "$1: $3" "$(jq ".caches[].$3" "$work/$1.out" | xargs)" \
        "$(awk -v row="$4" '$1 " " $2 == row { print $3 }' "$work/$2.out" | xargs)"
}

round_against_dinero() {
    ours din real.din "${one[@]}"
    measure pinned taskset -c "$cpu" cachesim "${one[@]}" "$traces/real.din"
    measure dinero dineroIV "${dinero_one[@]}" <"$traces/real.din"
    ours gzip real.din.gz "${one[@]}"
    # shellcheck disable=SC2016 # the inner shell's arguments
    measure dinero-gzip bash -c 'zcat "$0" | dineroIV "$@"' "$traces/real.din.gz" "${dinero_one[@]}"
    ours three real.din -c "$work/three.yaml"
    measure dinero-three dineroIV "${dinero_three[@]}" <"$traces/real.din"
    ours random random.din -c "$work/three.yaml"
    measure dinero-random dineroIV "${dinero_three[@]}" <"$traces/random.din"
    ours classes real.din "${one[@]}" --classify
    measure dinero-classes dineroIV "${dinero_one[@]}" -l1-uccc <"$traces/real.din"
}

round_against_ourselves() {
    local trace policy
    for trace in din lackey plain din.gz; do ours "own-$trace" "real.$trace" "${one[@]}"; done
    ours ways random.din --cache 1M --ways 8
    for policy in lru fifo lfu; do ours "$policy" random.din --cache 1M --ways full --replacement $policy; done
    ours long long.din.gz "${one[@]}"
    if command -v igzip >/dev/null; then measure inflate igzip -t "$traces/real.din.gz"; fi
}

# usage: repeat NAME COMMAND...
repeat() {
    # shellcheck disable=SC2016 # the inner shell's arguments
    measure "$1" bash -c 'for ((i = 0; i < 500; i++)); do "$@"; done' - "${@:2}"
}

round_of_starts() {
    repeat start cachesim "$work/ten.din"
    repeat true /bin/true
}

bytes_against_din() {
    awk -v own="$(wc -c <"$traces/$1")" -v din="$(wc -c <"$traces/real.din")" 'BEGIN { print own / din }'
}

have valgrind || exit 0
need_trace real.din real.din.gz real.plain random.din
for _ in {1..10}; do cat "$traces/real.din.gz"; done >"$traces/long.din.gz"
head -n 10 "$traces/real.din" >"$work/ten.din"
cpu=$(taskset -cp $$ | grep -o '[0-9]*$')

if have dineroIV; then
    alternate round_against_dinero
    for name in gzip three random classes; do same_counts $name dinero-$name misses 'Demand Misses'; done
    same_counts din dinero misses 'Demand Misses'
    same_counts classes dinero-classes conflict 'Conflict misses'
    heading 'Times faster than Dinero IV'
    row 'real program, 32 KiB 8-way' din dinero faster
    row '  on one core' pinned dinero faster
    row '  gzipped' gzip dinero-gzip faster
    row '  three levels' three dinero-three faster
    row '  with classes of miss' classes dinero-classes faster
    row 'random addresses, three levels' random dinero-random faster
fi
alternate round_against_ourselves round_of_starts
heading 'Times slower than'
row 'din, per byte: lackey' own-lackey own-din slower "$(bytes_against_din real.lackey)"
row 'din, per byte: plain' own-plain own-din slower "$(bytes_against_din real.plain)"
for policy in lru fifo lfu; do row "8 ways: 16,384 ways, $policy" $policy ways slower; done
row 'a tenth of the length, per reference' long own-din.gz slower 10
[[ ! -f $work/inflate.times ]] || row 'inflating alone, by igzip' own-din.gz inflate slower
row '/bin/true: 500 runs of ten lines' start true slower
