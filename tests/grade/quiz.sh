#!/usr/bin/env bash
# shellcheck source=tests/grade/lib.bash
source "$(dirname "$0")/lib.bash"

test_every_topic_has_a_key_that_earns_full_marks() {
    local topics=(hits coherence split geometry amat speedup amdahl gustafson sun-ni global-sum
        directory network bsp logp grid occupancy roofline)
    quiz "${topics[@]/#/draw: }"
    seq -f 's%g' 20 >roster
    exits 0 quiz quiz.yaml --roster roster -o out
    exits 0 grade quiz.yaml --class out/keys --strict
    same 21 "$(wc -l <stdout)"
    same 0 "$(json '[.students[].score] | add' grade quiz.yaml --class out/sheets)"
    same 20 "$(for key in out/keys/*/answers.txt; do grep '^1\.' "$key" | cksum; done | sort -u | wc -l)"
    for key in out/keys/*/answers.txt; do
        for event in conflict 'yes$' hit; do
            grep -q "^1\\..*$event" "$key" || fail "$key lacks $event"
        done
    done
}

test_each_of_many_suppliers_is_a_right_answer() {
    quiz "{steps: {seq: '$(printf 'R%d ' {1..12})'}, ask: source,
          machine: {protocol: mesi, coherence.supplier: any}}"
    cachesim quiz quiz.yaml --key --as form | sed -E 's/^(1\.12[^:]*):.*/\1: P11/' >answers.txt
    grep -q 'P11$' answers.txt || fail "$(cat answers.txt)"
    same 1 "$(marks quiz.yaml .)"
    sed -i 's/P11$/P12/' answers.txt
    [[ $(marks quiz.yaml .) != 1 ]] || fail 'the reader supplied its own miss'
}

# usage: judged QUESTION LINE ANSWER...
# Prints 1 or 0 for each answer to the line, such as tag_bits or a table's step.
judged() {
    local question=$1 line=$2 questions=() answer
    : >answers.txt
    for answer in "${@:3}"; do
        questions+=("$question")
        echo "${#questions[@]}.$line: $answer" >>answers.txt
    done
    quiz "${questions[@]}"
    json '[.tests[].score | ceil] | join(" ")' grade quiz.yaml answers.txt | tr -d '"'
}

test_units_count() {
    local split='split: {cache: 1M, line: 128, ways: 4, address-bits: 32, word: 4}'
    local roofline='calc: {topic: roofline, peak: 14 TFLOPS, bandwidth: 900 GB/s, intensity: 2}'
    same '1 1 1 0 0' "$(judged "{$split, ask: line_bytes}" line_bytes \
        '1024 bits' '32 words' '128 bytes per line' '128 bits' '128 words')"
    same '1 1 0 0' "$(judged "{$split, ask: cache_bytes}" cache_bytes '1 MiB' '8 Mb' '1 Mbit' '1 Mb')"
    same '1 1 0' "$(judged "{$split, ask: tag_bits}" tag_bits '14 bit tag' 14b '14 B')"
    same '1 1 0' "$(judged "{$split, ask: ways}" ways 4-way '4 lines per set' '4 sets')"
    same '1 0' "$(judged "{$split, ask: sets}" sets '2K sets' '2048 lines')"
    same '1 1 0' "$(judged "{$roofline, ask: attainable}" attainable 1.8 '1800 gigaflops' '1.8 TB/s')"
    same '1 0' "$(judged "{$roofline, ask: ridge}" ridge '15.6 flops per byte' '15.6 bytes')"
    same '1 1 0 0' "$(judged '{calc: {topic: amat, times: "2 nanoseconds, 100 ns", hit1: 95%}, ask: amat}' \
        amat '7 nanoseconds' '7000 ps' '7 cycles' '7 ms')"
    same '1 1 0' "$(judged '{calc: {topic: amdahl, parallel: 80%, processors: 4}, ask: speedup}' \
        speedup '2.5×' '2.5 times faster' '2.5 processors')"
    same '1 1 0' "$(judged '{calc: {topic: bsp, work: 9, words: 2, gap: 3, barrier: 5}, ask: cost}' \
        cost '20 cycles' '20 time units' '20 bytes')"

    quiz 'draw: geometry'
    cachesim quiz quiz.yaml --student ada --key --as form >key
    sed -E '/_bytes/s/$/ bytes/; /_bits/s/$/ bits/' key >answers.txt
    same 1 "$(marks quiz.yaml answers.txt)"
    sed -E '/_bytes/s/$/ bits/; /_bits/s/$/ bytes/' key >answers.txt
    same 0.25 "$(marks quiz.yaml answers.txt)"
}

# In Solihin's MESI, a clean copy answers with FlushOpt and a dirty one with Flush. In MSI, only a
# dirty one answers.
test_the_bus_as_textbooks_write_it() {
    bus() {
        judged "{steps: {seq: '$2'}, machine: {protocol: $1, cores: 3}, ask: bus}" 2 "${@:3}"
    }
    same '1 1 1 0 0 0' "$(bus mesi 'R1 R2' 'BusRd + FlushOpt' "BusRd(S)/Flush'" 'BusRd, then FlushOpt by P1' \
        FlushOpt 'BusRd(!S)' 'BusRd + FlushOpt by P3')"
    same '1 0 0' "$(bus mesi 'W1 R2' 'BusRd and Flush' 'BusRd + FlushOpt' 'BusRd or Flush')"
    same '1 0' "$(bus moesi 'W1 R2' 'BusRd + Flush' 'BusRd + WB')"
    same '0 0' "$(bus msi 'R1 R2' 'BusRd + FlushOpt' 'BusRd + Flush')"
    same '1 1 1 0 0' "$(judged "{steps: {seq: R1 R2 R3}, machine: {protocol: mesi}, ask: source}" 3 \
        'P2 (FlushOpt)' 'P1 or P2' P2/P1 'P1 or P3' 'P1 or memory')"
}

test_a_doubtful_question_opens_with_a_note() {
    local sequence steps
    while IFS='|' read -r sequence steps; do
        quiz "{steps: {seq: '$sequence'}, machine: {cache: 64, line: 4}, ask: result}"
        exits 0 quiz quiz.yaml --key --as form
        same "$steps" "$(sed -n 's/^1\..*: //p' stdout | xargs)"
        has 'as it stands' "$(cat stderr)"
    done <<'END'
P1 R u, v, u|miss miss hit
A B W A|miss miss hit
R 1 2, W 4|miss hit miss
W 10 to 100, R 100|miss hit
0100, 0101, 0110|miss hit miss
B0, B2, B4|miss hit miss
END
    quiz "{steps: {seq: '0, 4, finally, 8'}, machine: {cache: 64, line: 4}}"
    refuses "at 'finally'" quiz quiz.yaml
    quiz '{split: {address-bits: 16, lines: 8, ways: 1, line: 4, address: 0100}, ask: index}'
    exits 0 quiz quiz.yaml --key --as form
    has 'the address is decimal' "$(cat stderr)"
    grep -q ': 0x1$' stdout || fail "$(cat stdout)"
}

test_draws_follow_the_secret_and_the_student() {
    quiz 'draw: split'
    local first
    first=$(cachesim quiz quiz.yaml --student ada | grep cache)
    same "$first" "$(cachesim quiz quiz.yaml --student ADA | grep cache)"
    [[ $first != "$(cachesim quiz quiz.yaml --student bob | grep cache)" ]] || fail "bob's is the same"
    cachesim quiz quiz.yaml --student ada --key --as form >answers.txt
    same 1 "$(marks quiz.yaml .)"
    [[ $(marks quiz.yaml . --student bob) != 1 ]] || fail "bob has ada's marks"
    told 'the questions of bob, though the sheet says ada'
    sed -i /^student/d answers.txt
    same 0 "$(marks quiz.yaml .)"
    told "Add a line 'student: YOUR-ID'"
    sed -i s/one/two/ quiz.yaml
    [[ $first != "$(cachesim quiz quiz.yaml --student ada | grep cache)" ]] || fail "no new secret"
    sed -i /secret/d quiz.yaml
    refuses 'quiz.yaml:5: to draw questions, give the assignment a secret' quiz quiz.yaml --student ada
}

# shellcheck disable=SC2016 # the dollars are text
test_names_and_questions_stay_text() {
    quiz "{text: '<b>50% & \$x_1\$ { \\end', answers: {a: 'x}*<'}, name: '</text>#'}" 'draw: hits'
    put roster.csv id,name 's1,<i>\bad{ Zoë 王'
    exits 0 quiz quiz.yaml --roster roster.csv -o out
    has 'For \<i\>\\bad{ Zoë 王 (s1).' "$(cat out/sheets/s1/sheet.md)"
    has '\textless{}b\textgreater{}50\% \& \$x\_1\$ \{ \textbackslash{}end' "$(cat out/keys/s1/key.tex)"
    if command -v pdflatex >/dev/null; then
        pdflatex -halt-on-error out/keys/s1/key.tex
    fi
    command -v xmllint >/dev/null || skip "no xmllint"
    xmllint --xpath 'string(//question[@type="cloze"]/questiontext/text)' out/moodle.xml >html
    has '<p>&#60;b&#62;50% &#38; $x_1$ &#123; \end</p>' "$(cat html)"
    has ':SHORTANSWER:=x\}\*&lt;}' "$(cat html)"
}

test_moodle_gaps() {
    quiz '{text: t, answers: {tag: 0CE7, amat: 12.6 ns, share: 25%, misses: 4}, points: 4}' 'draw: logp'
    put roster s1 s2 s3
    cachesim quiz quiz.yaml --roster roster --as moodle >moodle.xml
    same '<?xml version="1.0" encoding="UTF-8"?>' "$(head -n 1 moodle.xml)"
    same '{1:SHORTANSWER:=0CE7~=0x0CE7~=CE7~=0xCE7~=0000110011100111}
{1:NUMERICAL:=12.6:0.126}
{1:NUMERICAL:=25:0.25}
{1:NUMERICAL:=4:0}' "$(grep -o '{1:[^}]*}' moodle.xml | head -n 4)"
    same '2 4' "$(grep -c '"category"' moodle.xml) $(grep -c '"cloze"' moodle.xml)"
}

# Moodle's mark for a cloze question is the sum of its gaps' weights, which must be whole.
test_moodle_keeps_the_points() {
    cloze_marks() {
        cachesim quiz quiz.yaml --as moodle "$@" >moodle.xml
        grep -oE '\{[0-9]+:|</questiontext>' moodle.xml | tr -d '{:' |
            awk '/</ { print sum; sum = 0; next } { sum += $1 }' | xargs
    }
    quiz '{text: t, answers: {a: 1, b: 2}, points: 6}' '{text: t, answers: {a: 4 KB}, points: 5}'
    same '6 5' "$(cloze_marks)"
    has '{5:NUMERICAL:=4096:0} bytes' "$(cat moodle.xml)"
    quiz '{text: t, answers: {a: 1, b: 2, c: 3}, points: 2}' '{text: t, answers: {a: 1}, points: 0.5}' \
        '{draw: amdahl, points: 3}'
    put roster s1 s2
    same '12 3 18 18' "$(cloze_marks --roster roster)"
    same '12 3 18' "$(sed -n 's/.*(mark \([0-9]*\)).*/\1/p' moodle.xml | xargs)"
    quiz '{text: t, answers: {a: 1, b: 2, c: 3}, points: 50000}'
    same 3 "$(cloze_marks)"
    has '(mark 50000)' "$(cat moodle.xml)"
}

test_sheets_as_students_save_them() {
    local sheet=$examples/tutorial/solution/answers.txt
    { printf '\xef\xbb\xbf' && sed 's/$/ \r/' "$sheet"; } >crlf.txt
    iconv -t UTF-16 "$sheet" >wide.txt
    sed 's/^[0-9]/Q&/; s/_/ /; s/: / = /; s/ | /\t/g' "$sheet" >loose.txt
    for file in crlf.txt wide.txt loose.txt; do
        exits 0 grade "$examples/tutorial" "$file" --strict
    done
    { cat "$sheet" && printf '%s\n' '5.protocol: MESI' '9.x: 1' 'so there'; } >answers.txt
    same '3 5 5 2 0' "$(marks "$examples/tutorial" .)"
    told '5.protocol: lines 25 and 26 give different answers'
    told "answers.txt:27: nothing asks for '9.x'"
    told "answers.txt:28: 'so there' is not like"
    told 'answers.txt has lines that cannot be read'
    gzip <"$sheet" >answers.txt
    same '0 0 0 0 0' "$(marks "$examples/tutorial" .)"
    told 'not plain text'
}

# Two sets of two lines. 0, 20 and 40 share set 0, and 20 is dirty when it leaves.
tables() {
    quiz "{machine: {cache: 64, line: 16, ways: 2, replacement: fifo}, points: 25,
      steps: {seq: 'R 0x00, W 0x20, R 0x04, R 0x40, R 0x00'}, ask: [set, result, kind, replaced, writeback]}" \
        "{machine: {protocol: moesi, cores: 2}, steps: {seq: 'P1 R x, P1 W x, P2 R x, P2 W x, P2 R x'}, points: 20}" \
        "{machine: {protocol: mesi, cores: 2}, steps: {seq: 'P1 W x, P2 R x'}, points: 8}"
}

test_answers_as_a_marker_reads_them() {
    tables
    put answers.txt '1.1: set 0 | miss (cold) | cold miss | nothing | No.' \
        '1.2: 0 | write miss | first reference | | no' '1.3: 0 | read hit | | | no' \
        '1.4: 0 | M | comp | 0-F | no (clean)' '1.5: 0 | miss | conflict miss | block 2 | yes (dirty)' \
        '2.1: I->E | Invalid | BusRd(x) | main memory' '2.2: Exclusive → Modified | I->I | no bus | own cache' \
        "2.3: Owned | Shared | PrRd/Bus Read | P1's cache" '2.4: O->I | S to M | BusUpgrade | none' '2.5: I | M | |' \
        '3.1: M (modified) | - | BusRdX(x) | from memory' '3.2: M->S | S | BusRd(x) + Flush | P1 (flush)'
    same '25 20 8' "$(marks quiz.yaml .)"
    put answers.txt '1.3: 0 hit no' '3.2: S | S | BusRd | cache 1'
    same '5 0 4' "$(marks quiz.yaml .)"
}

test_hedges_contradictions_and_blanks_earn_nothing() {
    tables
    put answers.txt '1.1: 0/1 | hit or miss | miss | | no?' '1.2: set 1 | read miss | cold hit | 0 | no (yes)' \
        '1.3: | | | |' '1.4: way 0 | conflict miss | cold/conflict miss | 0-1F | no (dirty)' \
        '1.5: set | write | not conflict | block 20 | yes (clean)' \
        '2.1: S->E | Shared | BusRd(y) | cache' '2.2: M->E | I or S | BusUpgrade | memory' \
        '2.3: Modified | S/E | PrWr/BusRd | P1 (memory)' '2.5: ? | ? | |' \
        '3.1: M (shared) | | BusRd(x) | memory (flush)' '3.2: E->S | Exclusive | BusRdX | cache 2'
    same '0 0 0' "$(marks quiz.yaml .)"
    # The blanks of a row that is unfinished, or that calls a hit a miss, say nothing.
    for row in '0 | hit | | |' '0 | miss | | | no'; do
        put answers.txt "1.3: $row"
        same '2 0 0' "$(marks quiz.yaml .)"
    done
    cachesim quiz quiz.yaml --as form >answers.txt
    same '0 0 0' "$(marks quiz.yaml .)"
    told 'answers.txt has no answer to any question'
}

test_sheets_list_the_words_of_each_column() {
    tables
    for form in form markdown; do
        for words in 'hit or miss' 'compulsory, capacity' '(I, S, E, O or M)' '(BusRd, BusRdX or BusUpgr)'; do
            has "$words" "$(cachesim quiz quiz.yaml --as $form)"
        done
    done
}

test_a_sheet_from_other_questions_is_reported() {
    quiz 'draw: hits'
    cp quiz.yaml first.yaml
    mkdir class
    cachesim quiz quiz.yaml --student ada --key --as form >class/ada.txt
    exits 0 grade quiz.yaml --class class --strict
    same '' "$(cat stderr)"
    for change in s/one/two/ 's/name: Q/name: R/' 's/draw: hits/{draw: hits, length: 20}/'; do
        sed "$change" first.yaml >quiz.yaml
        exits 0 grade quiz.yaml --class class
        has 'ada: answers.txt was drawn from other questions' "$(cat stderr)"
        has 'drawn from other questions' "$(cat stdout)"
    done
    exits 0 grade quiz.yaml class/ada.txt
    has 'drawn from other questions' "$(cat stderr)"
    sed 's/student: ada/student: bob/' class/ada.txt >bob.txt
    has "or it is another student's" "$(cachesim grade first.yaml bob.txt)"
}

test_the_examples_secret_is_no_secret() {
    exits 0 quiz "$examples/quiz" --student ada
    has "the secret is the example's" "$(cat stderr)"
    has "the secret is the example's" "$(cachesim grade "$examples/quiz")"
    quiz 'draw: split'
    exits 0 quiz quiz.yaml --student ada
    same '' "$(cat stderr)"
}

test_feedback_keeps_the_answer_unless_asked() {
    quiz '{text: t, answers: {a: 1234, b: 2}, credit: all}'
    put answers.txt '1.a: 7' '1.b: 2'
    same 0 "$(marks quiz.yaml .)"
    same $'1.a: \'7\' is wrong\nCredit needs every answer to be right.' "$(jq -r '.tests[].feedback' marks.json)"
}

test_faulty_questions() {
    quiz '{split: {cache: 1K}}'
    refuses 'quiz.yaml:6: these givens do not determine tag_bits' grade quiz.yaml .
    quiz '{calc: {topic: amdahl, parallel: 80%}, ask: speedup}'
    refuses "quiz.yaml:6: 'speedup' does not follow" grade quiz.yaml .
    quiz 'draw: hist'
    refuses "unknown topic 'hist'" quiz quiz.yaml --student a
}

run_tests "$@"
