# shellcheck shell=bash
# A test script defines functions named test_*, and ends with run_tests. Each runs in an empty
# folder, stops at its first failing command, and finds the new cachesim on PATH.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=${CACHESIM_BUILD:-$top/build}
PATH=$build:$PATH

fail() {
    echo "$*"
    exit 1
}

skip() {
    echo "$*"
    exit 77
}

# usage: needs_recorder TOOL...
needs_recorder() {
    grep -q 'define HAVE_RECORDER' "$build/config.h" || skip 'built without the recorder'
    grep -q '^S\["HAVE_LIBDW_TRUE"\]=""' "$build/config.status" || skip 'built without libdw'
    local tool
    for tool; do command -v "$tool" >/dev/null || skip "no $tool"; done
}

needs_valgrind() {
    needs_recorder valgrind gcc
    grep -q 'define VALGRIND_PLATFORM' "$build/config.h" || skip 'built without Valgrind'
}

# The processor that cachesim was built for.
host_cpu() {
    sed -n 's/^host_cpu = //p' "$build/Makefile"
}

is_emulated() {
    [[ $(host_cpu) != "$(sed -n 's/^build_cpu = //p' "$build/Makefile")" ]]
}

needs_sandbox() {
    [[ $(uname -sm) =~ ^Linux\ (x86_64|aarch64)$ ]] || skip "programs are run only under Linux"
    ! is_emulated || skip "qemu-user refuses the sandbox's filter of system calls"
}

# usage: is_sanitized [SANITIZER]
# shellcheck disable=SC2120
is_sanitized() {
    grep -q "^CFLAGS = .*-fsanitize=${1:-}" "$build/Makefile"
}

# usage: compile_like_cachesim ARGUMENT...
compile_like_cachesim() {
    local build_command
    read -ra build_command <<<"$(sed -n 's/^CC = //p' "$build/Makefile") $(sed -n 's/^CFLAGS = //p' "$build/Makefile")"
    "${build_command[@]}" "$@"
}

# usage: same EXPECTED ACTUAL
same() {
    [[ $1 == "$2" ]] || fail "expected: $1"$'\n'"     got: $2"
}

# usage: has FRAGMENT TEXT
has() {
    [[ $2 == *"$1"* ]] || fail "expected to find: $1"$'\n'"in: $2"
}

# usage: json QUERY ARGUMENT...
# Since 1.7, jq prints 1.0 as it was written, unless arithmetic has touched it.
json() {
    cachesim "${@:2}" --json | jq -cr "($1) | (.. | numbers) += 0"
}

# usage: exits STATUS ARGUMENT...
# Leaves the output in the files stdout and stderr.
exits() {
    local status=0
    cachesim "${@:2}" >stdout 2>stderr || status=$?
    [[ $status == "$1" ]] || fail "cachesim ${*:2}: status $status, not $1: $(cat stderr)"
}

# usage: refuses FRAGMENT ARGUMENT...
refuses() {
    exits 2 "${@:2}"
    has "$1" "$(cat stderr)"
    same "" "$(cat stdout)"
}

# usage: uses TRACE VARIABLE...
# Prints reads/writes of each, leaving out a pointer of the same name, or - if it is not there.
uses() {
    cachesim --by variable --json "$1" | jq -r '[$ARGS.positional[] as $name | [.by[] | select(.name == $name)] |
        (map(select(.storage == "heap"))[0] // .[0]) | if . then "\(.reads)/\(.writes)" else "-" end] | join(" ")' --args "${@:2}"
}

# usage: write_script FILE LINE...
write_script() {
    printf '%s\n' '#!/bin/sh' "${@:2}" >"$1"
    chmod +x "$1"
}

# usage: await COMMAND...
await() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || fail "gave up waiting for: $*"
        sleep 0.05
    done
}

# Speaks TAP. An argument picks the tests whose names contain it.
run_tests() {
    local name output status number=0
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    for name in $(compgen -A function test_); do
        [[ $name == *"${1:-}"* ]] || continue
        number=$((number + 1))
        mkdir "$scratch/$number"
        output=$(
            exec 2>&1 </dev/null
            set -eEuo pipefail
            trap 'echo "line $LINENO failed: $BASH_COMMAND"' ERR
            cd "$scratch/$number"
            "$name"
        )
        status=$?
        case $status in
        0) echo "ok $number - ${name#test_}" ;;
        77) echo "ok $number - ${name#test_} # SKIP ${output##*$'\n'}" ;;
        *) printf 'not ok %s - %s\n# %s\n' "$number" "${name#test_}" "${output//$'\n'/$'\n'# }" ;;
        esac
    done
    echo "1..$number"
}
