#!/usr/bin/env bash
# shellcheck source=tests/grade/lib.bash
source "$(dirname "$0")/lib.bash"

test_gradebook() {
    mkdir class
    cp -r "$examples/tutorial/solution" class/s1
    cp "$examples/tutorial/wrong-slips/answers.txt" class/s2.txt
    mkdir 'class/=cmd()'
    put roster.csv 'Name,SID' '"One, A",s1' '@SUM(A1),S2' 'Three,s3'
    exits 0 grade "$examples/tutorial" --class class --roster roster.csv --feedback told
    same "id,name,submitted,score,max_score,Question,notes
s1,\"One, A\",yes,16,16,16,
S2,\"'@SUM(A1)\",yes,10,16,10,
s3,Three,no,0,16,0,
\"'=cmd()\",,yes,0,16,0,not on the roster; answers.txt is missing" "$(cat stdout)"
    has '=cmd(): not on the roster' "$(cat stderr)"
    has "'339C' is wrong" "$(cat told/S2.txt)"
    same '[0,16,10]' "$(json '[.students[].score]' grade "$examples/tutorial" --class class)"
    mkdir class/S2
    refuses 'from one student' grade "$examples/tutorial" --class class
}

test_accidents_of_filing_are_mended_and_reported() {
    quiz 'draw: hits'
    put roster.csv id,name 01,A 02,B 03,C '04,Jörg Müller' 05,E 06,F 07,G 08,H 09,I 10,J 11,K
    exits 0 quiz quiz.yaml --roster roster.csv -o out
    hand_in() {
        install -D "out/keys/$1/answers.txt" "class/$2"
    }
    hand_in 01 01/Answers.txt
    hand_in 02 '02/answers (1).txt'
    hand_in 03 03/answers.txt.txt
    hand_in 04 'Jörg Müller_9911_assignsubmission_file.txt'
    hand_in 05 5.txt
    hand_in 06 homework/week3.txt
    hand_in 01 07.txt
    hand_in 08 '08/answers (1).txt'
    hand_in 08 '08/answers (2).txt'
    hand_in 09 '09/answers (1).txt'
    cp out/sheets/09/answers.txt class/09
    hand_in 10 10.txt
    hand_in 10 '10 (1).txt'
    hand_in 11 11.txt
    exits 0 grade quiz.yaml --class class --roster roster.csv --json
    same "01 true 'Answers.txt' was taken for answers.txt
02 true 'answers (1).txt' was taken for answers.txt
03 true 'answers.txt.txt' was taken for answers.txt
04 true 'Jörg Müller_9911_assignsubmission_file.txt' was taken to be from 04
05 true '5.txt' was taken to be from 05
06 true 'homework' was taken to be from 06; 'week3.txt' was taken for answers.txt
07 false marked as the questions of 07, though the sheet says 01
08 false answers.txt is missing, and several files could be it
09 false answers.txt was marked, and 'answers (1).txt' was not; answers.txt has no answer to any question
10 true '10 (1).txt' seems to be from 10 too, and has a row of its own
11 true
10 (1) true '10 (1).txt' seems to be from 10 too, and has a row of its own" \
        "$(jq -r '.students[] | "\(.id) \(.score == 1) \(.notes)" | rtrimstr(" ")' stdout)"
    same "$(jq -r '.students[] | select(.notes != "") | "cachesim: note: \(.id): \(.notes)"' stdout)" "$(cat stderr)"
    same '["04","05"]' "$(json '[.students[] | select(.score == 1 and (.notes | contains("to be from 0"))).id] | sort' \
        grade quiz.yaml --class class)"
}

test_a_class_of_programs() {
    script_lab
    for id in a b c d; do
        submit "[ $id = c ] && exit"
        mkdir -p class/$id
        mv work "class/$id/zipped folder"
    done
    same 'a,4 b,4 c,3 d,4' "$(grade lab --class class -j 3 2>/dev/null | tail -n +2 | cut -d, -f1,4 | xargs)"
}

run_tests "$@"
