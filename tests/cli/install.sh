#!/usr/bin/env bash
# What `make install` gives a user.
# shellcheck source=tests/cli/lib.bash
source "$(dirname "$0")/lib.bash"

install_here() {
    env -u MAKEFLAGS make -s -C "$build" install DESTDIR="$PWD/root" >log 2>&1 || fail "$(cat log)"
    library=$(find "$PWD/root" -name libcachesim.so)
    [[ $library ]] || skip 'no shared library was built'
}

test_the_library_exports_its_header_and_runs_the_examples() {
    install_here
    nm -D --defined-only "$library" | awk '$2 != "A" { print $3 }' | sort >symbols
    same "$(grep -v '(\*' "$top/sim/cachesim.h" | grep -o 'cachesim_[a-z_]*(' | tr -d '(' | sort)" \
        "$(cut -d @ -f 1 symbols | sort)"
    same "$(printf 'cachesim_%s@@CACHESIM_1.0\n' counter feed finish free new open version)" \
        "$(grep -F CACHESIM_1.0 symbols)"
    local flags
    read -ra flags <<<"$(PKG_CONFIG_SYSROOT_DIR=$PWD/root PKG_CONFIG_PATH=${library%/*}/pkgconfig \
        pkg-config --cflags --libs cachesim)"
    compile_like_cachesim -o walk "$top/examples/walk.c" "${flags[@]}"
    # Rows miss once in eight doubles. A column's 256 lines fall into two sets, and always miss.
    same 'misses by rows: 8192, by columns: 65536' "$(LD_LIBRARY_PATH=${library%/*} ./walk)"

    # A loop over three lines of one 2-way set. LRU always misses. LIP keeps the second line.
    compile_like_cachesim -o policy "$top/examples/policy.c" "${flags[@]}"
    for _ in {1..10}; do printf 'r %s\n' 0 100000 200000; done | gzip >loop.gz
    same $'LRU: 30 misses\nLIP: 21 misses' "$(LD_LIBRARY_PATH=${library%/*} ./policy 2way loop.gz)"
}

test_an_installed_copy_finds_its_valgrind_tool() {
    needs_valgrind
    install_here
    "$(find root -path '*/bin/cachesim')" record true
    same Valgrind "$(cachesim info true.gz | sed -n 's/.*recorded by: *//p')"
}

# usage: completions WORD...
completions() {
    COMP_WORDS=(cachesim "$@") COMP_CWORD=$#
    _cachesim cachesim "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" || true
    echo "${COMPREPLY[*]}"
}

test_bash_completes_commands_options_and_values() {
    # shellcheck source=tools/cachesim/completion.bash
    source "$top/tools/cachesim/completion.bash"
    touch switch.din
    same 'sweep switch.din' "$(completions sw)"
    same --classify "$(completions --cl)"
    same --vary "$(completions sweep --va)"
    same 'dancehall.yaml desktop.yaml direct.yaml' "$(completions -c d)"
    same 'moesi mosi' "$(completions steps --protocol mo)"
    same 'back through' "$(completions --write '')"
    same lackey "$(completions info --format l)"
    same 'amat amdahl' "$(completions calc am)"
}

run_tests "$@"
