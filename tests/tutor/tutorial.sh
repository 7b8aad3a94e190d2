#!/usr/bin/env bash
# Runs the commands of the tutorial and the README, and compares their output with what they show.
# shellcheck source=tests/cli/lib.bash
source "$(dirname "$0")/../cli/lib.bash"

# usage: shows EXPECTED ACTUAL
# In EXPECTED, ... at the end of a line stands for anything.
shows() {
    local line pattern="''"
    while IFS= read -r line; do
        if [[ $line == *... ]]; then
            pattern+=$(printf %q "${line%...}")'*'
        elif [[ -n $1 ]]; then
            pattern+=$(printf %q "$line"$'\n')
        fi
    done <<<"${1%$'\n'}"
    eval "[[ \$2 == $pattern ]]" || fail "$command"$'\n'"expected:"$'\n'"$1got:"$'\n'"$2"
}

finish_command() {
    [[ -n $command ]] || return 0
    eval "$command" >stdout 2>stderr </dev/null || fail "$command: $(cat stderr)"
    IFS= read -rd '' actual <stdout || true
    shows "$expected" "$actual"
    command='' expected='' count=$((count + 1))
}

# usage: follow < MARKDOWN
# A block of C is saved under the name in its first line.
follow() {
    local text block='' file='' command='' expected='' actual count=0
    while IFS= read -r text; do
        if [[ $text == '```'* ]]; then
            finish_command
            block=${text#'```'} file=''
        elif [[ $block == c ]]; then
            [[ -n $file ]] || read -r _ file _ <<<"$text"
            echo "$text" >>"$file"
        elif [[ $block == console && $text == '$ '* ]]; then
            finish_command
            command=${text#'$ '}
        elif [[ $block == console ]]; then
            expected+=$text$'\n'
        fi
    done
    ((count > 0)) || fail "no commands were found"
}

test_the_questions() {
    sed '/^## 8\./,$d' "$top/docs/tutorial.md" | follow
}

test_the_program() {
    needs_recorder gcc
    sed -n '/^## 8\./,$p' "$top/docs/tutorial.md" | follow
}

test_the_readme() {
    needs_valgrind
    needs_recorder clang
    ln -s "$top/configs" "$top/traces" .
    follow <"$top/README.md"
}

test_a_wrong_output_is_noticed() {
    if (sed '/^## 2\./,$d; s/02C /02D /' "$top/docs/tutorial.md" | follow) >log; then
        fail "a wrong tag passed"
    fi
    has 02D "$(cat log)"
}

run_tests "$@"
