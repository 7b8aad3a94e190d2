# shellcheck shell=bash
# Shared by the benchmarks. Each runs the two sides of a row in turn, $rounds times, and prints
# medians and their ratio. BENCH_FOLDER keeps the traces between runs; BENCH_ROUNDS sets the rounds.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../.." && pwd)
PATH=${CACHESIM_BUILD:-$top/build}:$PATH
export LC_ALL=C
rounds=${BENCH_ROUNDS:-5}
references=20000000
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
traces=${BENCH_FOLDER:-$work}
mkdir -p "$traces"

have() {
    command -v "$1" >/dev/null || { echo "($1 is not on PATH: skipping the rows that need it)" && false; }
}

# usage: need_trace NAME...
# Makes $traces/NAME: real.lackey, real.din, real.din.gz, real.plain or random.din.
need_trace() {
    local name
    for name; do
        [[ -f $traces/$name ]] && continue
        case $name in
        real.lackey)
            # shellcheck disable=SC2016 # Perl's variables
            { valgrind --tool=lackey --trace-mem=yes --log-fd=1 perl -e '
                $h{"k" . $_ * 7919 % 50021} .= $_ for 1 .. 60000; @k = sort keys %h' || true; } |
                awk -v n=$references '!/^==/ { print; if (++lines == n) exit }'
            ;;
        real.din.gz) need_trace real.din && gzip -c "$traces/real.din" ;;
        real.din)
            need_trace real.lackey && cachesim convert --to din --limit $references "$traces/real.lackey"
            ;;
        real.plain) need_trace real.din && awk '{ print $1 == 1 ? "w" : "r", $2 }' "$traces/real.din" ;;
        random.din)
            awk -v n=$references 'BEGIN { srand(1)
                while (n--) printf "%d %x\n", rand() < 0.3, int(rand() * 2^24) * 4 }'
            ;;
        esac >"$traces/$name.part"
        mv "$traces/$name.part" "$traces/$name"
    done
}

# usage: measure NAME COMMAND...
# Adds one timing to NAME's, and leaves the command's output in $work/NAME.out.
measure() {
    local name=$1 start=$EPOCHREALTIME
    shift
    /usr/bin/time -o "$work/usage" -f '%U %S %M' "$@" >"$work/$name.out" 2>"$work/$name.err" || {
        cat "$work/$name.err" >&2
        exit 2
    }
    awk -v start="$start" -v end="$EPOCHREALTIME" '{ print end - start, $1 + $2, $3 / 1024 }' \
        "$work/usage" >>"$work/$name.times"
}

# usage: median NAME wall|cpu|memory
median() {
    local -A columns=([wall]=1 [cpu]=2 [memory]=3)
    cut -d ' ' -f "${columns[$2]}" "$work/$1.times" | sort -g | awk '{ all[NR] = $1 }
        END { print all[int((NR + 1) / 2)] }'
}

# usage: alternate FUNCTION...
# Each function calls measure.
alternate() {
    local round side
    for ((round = 0; round < rounds; round++)); do
        for side; do "$side"; done
    done
}

heading() {
    printf '\n%-46s %8s %8s %7s %9s %7s\n' "$1" 'ours, s' 'other, s' ratio 'CPU ratio' MB
}

# usage: row LABEL OURS OTHER faster|slower [SCALE]
# The ratio says how many times faster, or slower, ours is. SCALE multiplies the other's times.
row() {
    awk -v label="$1" -v sense="$4" -v scale="${5:-1}" \
        -v ours="$(median "$2" wall)" -v other="$(median "$3" wall)" \
        -v our_cpu="$(median "$2" cpu)" -v other_cpu="$(median "$3" cpu)" \
        -v memory="$(median "$2" memory)" '
        function ratio(a, b) { return sense == "faster" ? b / (a + 1e-9) : a / (b + 1e-9) }
        BEGIN { printf "%-46s %8.3f %8.3f %7.2f %9.2f %7.1f\n", label, ours, other * scale,
            ratio(ours, other * scale), ratio(our_cpu, other_cpu * scale), memory }'
}

# usage: agree WHAT OURS THEIRS
agree() {
    [[ -n $2 && $2 == "$3" ]] || {
        echo "$1 differ: $2 here, $3 there" >&2
        exit 1
    }
}
