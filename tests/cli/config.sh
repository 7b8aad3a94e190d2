#!/usr/bin/env bash
# shellcheck source=tests/cli/lib.bash
source "$(dirname "$0")/lib.bash"

# usage: refuses_config FRAGMENT LINES
refuses_config() {
    printf '%b' "$2" >m.yaml
    refuses "$1" -c m.yaml "$top/traces/sample.txt"
}

resolved() {
    echo 'r 0' | json "$@"
}

test_sizes_can_be_spelt_in_any_usual_way() {
    local size
    for size in 32768 32K 32KB '32 kB' 32KiB 0x8000 32,768 '2^15' '2**5 KB' '2¹⁵'; do
        same 32768 "$(resolved '.config.caches[0].size' --cache "$size")"
        same 32768 "$(json '.config.caches[0].size' steps --cache "$size" --seq 0)"
        same 32768 "$(json .cache_bytes split --cache "$size" --line 64)"
    done
}

test_defaults_follow_the_level_and_the_write_policy() {
    echo '{"caches": [{"write": "through"}, {"size": "1M"}, {"size": "4M"}]}' >m.json
    same '[["L1",1,false],["L2",10,true],["L3",30,true]]' \
        "$(resolved '[.config.caches[] | [.name, .latency, .allocate]]' -c m.json)"
    same wt-invalidate "$(resolved .config.coherence.protocol --write through)"
    same through "$(resolved '.config.caches[0].write' --protocol wt-update)"
}

test_the_resolved_config_reads_back_as_itself() {
    local config
    for config in desktop cc-numa write-through; do
        resolved .config -c $config >m.json
        same "$(cat m.json)" "$(resolved .config -c m.json)"
    done
}

test_a_config_as_people_save_it_means_the_same() {
    cachesim config desktop | sed 's/$/\r/' >crlf.yaml
    { printf '\xef\xbb\xbf' && cat crlf.yaml; } >bom.yaml
    { printf '\xff\xfe' && iconv -t UTF-16LE crlf.yaml; } >utf16.yaml
    local file
    for file in *.yaml; do
        same "$(resolved .config -c desktop)" "$(resolved .config -c "$file")"
    done
}

test_bad_configs_are_refused_by_line_and_cause() {
    refuses_config 'm.yaml:3' 'caches:\n  - size: 1K\n    way: 2\n'
    has "'ways'" "$(cat stderr)"
    refuses_config 'm.yaml:3' 'caches:\n  - size: 1K\n    size: 2K\n'
    refuses_config 'm.yaml:2' 'caches:\n  - {size: 1000, line: 64, ways: 2}\n'
    refuses_config 'power of two' 'caches: [{line: 48}]\n'
    refuses_config 'shorter' 'caches: [{line: 64}, {size: 1M, line: 32}]\n'
    refuses_config 'version' 'version: 2\ncaches: [{}]\n'
    refuses_config 'm.yaml:2' 'caches: [{}]\n\tcores: 2\n'
    refuses_config 'm.yaml' ''
    refuses 'L9' --set L9.ways=2 "$top/traces/sample.txt"
}

test_stored_files_of_version_1_still_open() {
    cp "$top"/tests/fixtures/{machine,protocol}-v1.yaml .
    # Every line of 0, 4000 and 8000 falls in set 0 of the two-way L1, and fits in L2.
    same '[4,3,"lab"]' "$(printf 'r 0\nr 4000\nr 8000\nr 0\n' |
        json '[.caches.L1.misses, .caches.L2.misses, .config.caches[2].name]' -c machine-v1.yaml)"
    same 8 "$(json .states verify protocol-v1.yaml --cores 2)"
}

run_tests "$@"
