#!/usr/bin/env bash
# What a release gave, later builds give too; they may only add fields, columns and options.
#
# The expected files are the released program's own output. To pin a release, make a folder of
# inputs, and run this with PIN=yes and with CACHESIM_BUILD naming a build of that release.
# shellcheck source=tests/grade/lib.bash
source "$(dirname "$0")/../grade/lib.bash"

release=$top/tests/fixtures/release-1.0

# Prints each value of the first file that the second has lost or changed.
compare_json() {
    jq -nr --slurpfile old "$1" --slurpfile new "$2" '
        def differences($old; $new; $place):
            if ($old | type) == "object" and ($new | type) == "object" then
                $old | keys[] as $key | "\($place).\($key)" as $inner |
                if $new | has($key) then differences($old[$key]; $new[$key]; $inner)
                else "\($inner) is lost" end
            elif ($old | type) == "array" and ($new | type) == "array" and
                ($old | length) == ($new | length) then
                $old | keys[] as $at | differences($old[$at]; $new[$at]; "\($place)[\($at)]")
            elif $old == $new then empty
            else "\($place) was \($old | tojson), and is \($new | tojson)" end;
        differences($old[0]; $new[0]; "")'
}

# New columns go last, since scripts count them.
compare_csv() {
    awk 'NR == FNR { old[++rows] = $0; next }
        index($0 ",", old[++seen] ",") != 1 { print "row " seen " was " old[seen] ", and is " $0 }
        END { if (seen < rows) print "rows are lost" }' "$1" "$2"
}

# usage: as_released NAME < OUTPUT
as_released() {
    local expected=$release/expected/$1
    cat >actual
    if [[ ${PIN:-} ]]; then
        if [[ $1 == *.json ]]; then jq -c . actual; else cat actual; fi >"$expected"
    fi
    case $1 in
    *.json) compare_json "$expected" actual ;;
    *.csv) compare_csv "$expected" actual ;;
    *.list) comm -23 "$expected" actual ;;
    *) diff "$expected" actual || true ;;
    esac >differences
    [[ ! -s differences ]] || fail "$1 differs from the release:"$'\n'"$(head differences)"
}

test_every_command_gives_what_it_did() {
    local name words status
    ln -s "$release"/../*.yaml .
    mkdir inputs
    cd inputs
    ln -s "$release"/* .
    ln -s "$examples" examples
    while read -r name words; do
        status=0
        eval "cachesim $words" </dev/null >stdout 2>stderr || status=$?
        ((status < 2)) || fail "$name: $(cat stderr)"
        as_released "$name" <stdout
        echo "$name $status" >>statuses
    done < <(grep '^[a-z]' "$release/commands")
    as_released statuses.txt <statuses
}

test_every_option_and_bundled_name_is_still_there() {
    needs_recorder
    local command
    {
        for command in $(cachesim --help | sed -n '/^Commands/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
            cachesim "$command" --help | sed -n "s/^  \(\(-., \)\{0,1\}--[a-z-]*\).*/$command \1/p"
        done
        cachesim config | grep -o '[^ ]*\.yaml'
        cachesim record --list | cut -d ' ' -f 1
    } | LC_ALL=C sort -u | LC_ALL=C as_released names.list
}

# usage: marks_as_released EXAMPLE...
marks_as_released() {
    local example submission
    for example; do
        for submission in "$examples/$example"/*/; do
            grade "$examples/$example" "$submission" --json | jq "${kept:-.}" |
                as_released "marks-$example-$(basename "$submission").json"
        done
    done
}

test_sheets_get_the_marks_that_they_did() {
    marks_as_released tutorial quiz
}

test_simulators_get_the_marks_that_they_did() {
    needs_sandbox
    marks_as_released cache-lab mesi-lab
}

test_kernels_get_the_marks_that_they_did() {
    needs_sandbox
    needs_recorder clang
    marks_as_released transpose-lab coalescing-lab
    # Its counts include the driver's, whose code differs from one version of clang to another.
    kept='del(.tests[] | .value, .feedback)' marks_as_released false-sharing-lab
}

test_stacks_and_blocks_lie_where_they_did() {
    needs_recorder gcc
    exits 0 record --compiler gcc -O0 "$release/addresses.c"
    as_released addresses.txt <stdout
}

# The released header checks the binary interface, and today's checks the source.
test_a_program_that_uses_the_library_runs_as_it_did() {
    [[ -e $build/.libs/libcachesim.so ]] || skip 'no shared library was built'
    local headers
    for headers in "$release" "$top/sim"; do
        compile_like_cachesim -I "$headers" -o client "$release/client.c" -L "$build/.libs" -lcachesim
        LD_LIBRARY_PATH=$build/.libs ./client | as_released client.txt
    done
    { readelf --wide --dyn-syms client && readelf --dynamic client; } |
        grep -o 'cachesim_[a-z]*@[A-Z_0-9.]*\|libcachesim.so[.0-9]*' | LC_ALL=C sort -u | as_released symbols.txt
}

test_a_lost_or_changed_field_is_noticed() {
    echo '{"a": {"b": 1, "c": null}, "d": [1, 2]}' >old
    same '' "$(compare_json old <(jq '.a.added = 1' old))"
    same '.a.c is lost' "$(compare_json old <(jq 'del(.a.c)' old))"
    same '.d[1] was 2, and is "2"' "$(compare_json old <(jq '.d[1] = "2"' old))"
    same '.d was [1,2], and is [1]' "$(compare_json old <(jq 'del(.d[1])' old))"
    has ', and is null' "$(compare_json old /dev/null)"
    printf 'a,b\n1,2\n' >old
    same '' "$(compare_csv old <(printf 'a,b,c\n1,2,3\n'))"
    same 'row 2 was 1,2, and is 1,20' "$(compare_csv old <(printf 'a,b\n1,20\n'))"
    same 'rows are lost' "$(compare_csv old <(echo a,b))"
}

run_tests "$@"
