#!/usr/bin/env bash
# shellcheck source=tests/grade/class.bash
source "$(dirname "$0")/class.bash"

test_gradebook() {
    mkdir class
    cp -r "$examples/tutorial/solution" class/s1
    cp "$examples/tutorial/wrong-slips/answers.txt" class/s2.txt
    mkdir 'class/=cmd()'
    put roster.csv 'Name,SID' '"One, A",s1' '@SUM(A1),S2' 'Three,s3'
    exits 0 grade "$examples/tutorial" --class class --roster roster.csv --feedback told
    same "id,name,submitted,score,max_score,Question,notes,late,matches
s1,\"One, A\",yes,16,16,16,,,
S2,\"'@SUM(A1)\",yes,10,16,10,,,
s3,Three,no,0,16,0,,,
\"'=cmd()\",,yes,0,16,0,\"not on the roster; answers.txt is missing; looked all through '=cmd()', and found nothing\",," "$(cat stdout)"
    has '=cmd(): not on the roster' "$(cat stderr)"
    has "'339C' is wrong" "$(cat told/S2.txt)"
    same '[0,16,10]' "$(json '[.students[].score]' grade "$examples/tutorial" --class class)"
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
    hand_in 04 'Jörg Müller_9911_assignsubmission_file_answers.txt'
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
    same "01 1 | 'Answers.txt' was taken for answers.txt
02 1 | 'answers (1).txt' was taken for answers.txt
03 1 | 'answers.txt.txt' was taken for answers.txt
04 1 | 'Jörg Müller_9911_assignsubmission_file_answers.txt' was taken to be from 04
05 1 | '5.txt' was taken to be from 05
06 1 'homework' was taken to be from 06 | 'week3.txt' was taken for answers.txt
07 less marked as the questions of 07, though the sheet says 01 |
08 1 | 'answers (1).txt' was taken for answers.txt
09 less not marked: answers.txt was marked, and 'answers (1).txt' was not; answers.txt has no answer to any question |
10 1 '10 (1).txt' seems to be from 10 too, and has a row of its own |
11 1 |
10 (1) 1 '10 (1).txt' seems to be from 10 too, and has a row of its own |" \
        "$(jq -r '.students[] | [.id, if .score == 1 then 1 else "less" end, .notes, "|", .matches] |
            map(select(. != "") | tostring) | join(" ")' stdout)"
    same "$(jq -r '.students[] | select(.notes != "") | "cachesim: note: \(.id): \(.notes)"' stdout)" "$(grep -v "rows has no score" stderr)"
    same '["04","05"]' "$(json '[.students[] | select(.score == 1 and (.notes + .matches | contains("to be from 0"))).id] | sort' \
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

test_how_a_program_failed_is_a_note_for_the_lecturer_alone() {
    script_lab 'disk: 1M'
    put class/a/sim.sh 'if then'
    # shellcheck disable=SC2016
    put class/b/sim.sh '[ $2 = 3 ] && head -c 2M /dev/zero >dump; echo reads 0'
    put class/c/sim.sh 'echo loads 2'
    put class/d/sim.sh 'echo reads 9'
    same 'Lab: it does not build
Lab: a run wrote more than the limit of 1 MiB in all
Lab: a run did not print all that is asked for' \
        "$(grade lab --class class --feedback reports --json | jq -r '.students[].notes')"
    same '' "$(grep limit reports/b.json || true)"
}

test_two_entries_from_one_student() {
    two_sheets
    put roster.csv id ada bob cy1 dee
    answer 1 ada/a.txt bob/a.txt cy1/a.txt dee/a.txt dee-2/a.txt
    answer 2 bob/b.txt dee-2/b.txt
    answer 9 Bob/a.txt
    touch class/ada.pdf class/cy1-report.pdf
    same 'ada=1 bob=null cy1=1 dee=1 dee-2=3' "$(rows lab.yaml --class class --roster roster.csv)"
    same "not marked: a.txt could be 'Bob/a.txt' or 'bob/a.txt', which differ" "$(column notes bob)"
    same '[null,2]' "$(column 'tasks | map(.score) | tojson' bob)"
    has "'cy1-report.pdf' was left aside" "$(column matches cy1)"
    has '1 of 5 rows has no score' "$(cat stderr)"
    exits 1 grade lab.yaml --class class --roster roster.csv --strict --feedback told
    has $'\nbob,,yes,,3,,2,"not marked: ' "$(cat stdout)"
    same "This is not marked: a.txt could be 'Bob/a.txt' or 'bob/a.txt', which differ" "$(cat told/bob.txt)"
    exits 0 grade lab.yaml --class class --roster roster.csv --gradebook moodle
    same $'ID,Lab\nada,1\ncy1,1' "$(cat stdout)"
    has 'leaves out 2 whose notes need a person: bob, dee' "$(cat stderr)"
}

# The names are as Canvas's ContentZipper makes them.
test_a_compressed_tar_is_no_report() {
    two_sheets
    put roster.csv id ada
    answer 9 ada/a.txt
    put second/a.txt '1.x: 1'
    tar -C second -czf class/ada-2.tar.gz a.txt
    same 'ada=0 ada-2=1' "$(rows lab.yaml --class class --roster roster.csv)"
    has 'seems to be from ada too' "$(column notes ada)"
}

test_a_download_from_canvas() {
    two_sheets
    put roster.csv Student,ID '"Alpha, Ana",48200' '"Beta, Ben",48201' '"Gamma, Cy",7' '"Delta, Di",48203'
    answer 1 alphaana_48200_7700100_a.txt betaben_LATE_48201_7700102_a-2.txt gammacy_7_9_a.txt \
        groupfour_48203_7700105_a-0f8fad5b-d9cb-469f-a165-70867728950e.txt
    answer 2 alphaana_48200_7700101_b.txt betaben_LATE_48201_7700103_b-1.txt gammacy_7_10_b.txt \
        groupfour_48203_7700106_b.txt
    touch class/alphaana_48200_7700104_report.pdf class/alphaana_48200_text.html
    same '48200=3 48201=3 7=3 48203=3' "$(rows lab.yaml --class class --roster roster.csv)"
    same '' "$(cat stderr)"
    same 'false true' "$(column late 48200) $(column late 48201)"
    rm class/gammacy*
    same '48200=3 48201=3 48203=3' "$(rows lab.yaml --class class)"
    put roster.csv id,name 'u1,Ana Alpha' 'u2,Ben Beta'
    same 'u1=3 u2=3 48203=3' "$(rows lab.yaml --class class --roster roster.csv)"
    same 'cachesim: note: 48203: not on the roster' "$(cat stderr)"
    answer 9 alphaana_48200_7700107_a-1.txt betaben_LATE_48201_7700108_b-1.txt
    same 'u1=3 u2=null 48203=3' "$(rows lab.yaml --class class --roster roster.csv)"
    same "a.txt was marked, and 'a-1.txt' was not" "$(column notes u1)"
    has "two different files are named 'b-1.txt'" "$(column notes u2)"
}

test_canvas_files_get_their_names_back() {
    script_lab
    sed -i "s/files: sim.sh/&, also: ['*.inc']/" lab/assignment.yaml
    put class/alphaana_48200_101_sim-1.sh '. ./count.inc; . ./part-1.inc; . ./part-2.inc'
    # shellcheck disable=SC2016 # the script expands it
    put class/alphaana_48200_102_count-3.inc 'echo reads $(grep -c ^r $1)'
    touch class/alphaana_48200_10{3_part-1,4_part-2}.inc
    submit true
    mv work/sim.sh class/betaben_48201_105_BenBeta.sh
    touch class/betaben_48201_106_report.pdf
    same '48200=4 48201=4' "$(rows lab --class class)"
}

test_names_that_only_look_like_a_download() {
    put lab.yaml 'tasks: [{name: A, kind: answers, questions: [{text: t, answers: {x: 1}}]}]'
    put roster.csv 20240001 20240002
    answer 1 hw_2024_20240001_answers.txt
    answer 9 hw_2024_20240002_answers.txt
    same '20240001=1 20240002=0' "$(rows lab.yaml --class class --roster roster.csv)"
}

# The names are as Moodle's mod_assign downloader makes them, with folders and without.
test_a_download_from_moodle() {
    two_sheets
    put roster.csv '"First name","Last name","Email address"' Ana,Alpha,u1@x.edu Jörg,Müller,u2@x.edu \
        Sam,Lee,u3@x.edu Sam,Lee,u4@x.edu
    answer 1 'Ana Alpha_11_assignsubmission_file/a.txt' 'Jörg Müller_12_assignsubmission_file_a.txt' \
        'Sam Lee_14_assignsubmission_file_/a.txt'
    answer 2 'Ana Alpha_11_assignsubmission_file/b.txt' 'Jörg Müller_12_assignsubmission_file_b.txt' \
        'Sam Lee_14_assignsubmission_file_/b.txt' 'Ana Alpha_11_assignsubmission_onlinetext/onlinetext.html'
    same 'u1@x.edu=3 u2@x.edu=3 u3@x.edu=null u4@x.edu=null Sam Lee_14_assignsubmission_file_=3' \
        "$(rows lab.yaml --class class --roster roster.csv)"
    has 'may be from u3@x.edu; may be from u4@x.edu' "$(cat stderr)"
    same '' "$(column notes u1@x.edu)$(column notes u2@x.edu)"
    put worksheet.csv 'Identifier,"Full name","Email address",Status' '"Participant 11","Ana Alpha",u1@x.edu,' \
        '"Participant 12","Jörg Müller",u2@x.edu,' '"Participant 13","Sam Lee",u3@x.edu,' \
        '"Participant 14","Sam Lee",u4@x.edu,'
    same 'u1@x.edu=3 u2@x.edu=3 u3@x.edu=0 u4@x.edu=3' "$(rows lab.yaml --class class --roster worksheet.csv)"
    same '' "$(cat stderr)"
    # The numbers of another assignment's worksheet leave only a guess.
    sed -i 's/Participant /&9/' worksheet.csv
    has 'u1@x.edu=3 u2@x.edu=3 u3@x.edu=null u4@x.edu=null' "$(rows lab.yaml --class class --roster worksheet.csv)"
    has 'was taken to be from u1@x.edu' "$(column notes u1@x.edu)"
}

test_a_download_from_brightspace() {
    two_sheets
    put roster.csv 'OrgDefinedId,Username,Last Name,First Name' '#1,#ana,Alpha,Ana' '#2,#ben,Beta,Ben' '#3,#cy,Gamma,Cy'
    local ana='501-77 - Ana Alpha' ben='502-77 - ben Benjamin Beta' cy='503-77 - Cy Gamma'
    answer 9 "$ana - Sep 20, 2024 1235 PM - a.txt" "$ben - Sep 30, 2024 1159 PM/old/a.txt" "$cy - 1 sep. 2024 900/a.txt"
    answer 1 "$ana - Sep 20, 2024 105 PM - a.txt" "$ben - Oct 1, 2024 1201 AM/new/a.txt" "$cy - 2 okt. 2024 900/a.txt"
    answer 2 "$ana - Sep 19, 2024 905 AM - b.txt" "$ben - Oct 1, 2024 1201 AM/b.txt"
    touch class/index.html
    same 'ana=3 ben=3 cy=null' "$(rows lab.yaml --class class --roster roster.csv)"
    same '' "$(column notes ana)$(column notes ben)"
    has 'the latest upload was marked' "$(column matches ana)"
    has "two different files are named 'a.txt'" "$(column notes cy)"
}

test_an_earlier_upload_never_costs_marks_in_silence() {
    two_sheets
    put roster.csv 'Username,Name' 'ana,Ana Alpha' 'ben,Ben Beta' 'cy,Cy Gamma'
    local first=' - Sep 20, 2024 100 PM - ' later=' - Sep 22, 2024 100 PM - ' who
    for who in '1-7 - Ana Alpha' '2-7 - Ben Beta' '3-7 - Cy Gamma'; do
        answer 9 "$who${first}a.txt"
        answer 2 "$who${first}b.txt"
    done
    answer 1 "1-7 - Ana Alpha${later}a (1).txt" "2-7 - Ben Beta${later}a_fixed.txt" "3-7 - Cy Gamma${later}cut.zip"
    same 'ana=3 ben=null cy=null' "$(rows lab.yaml --class class --roster roster.csv)"
    has "the later 'a_fixed.txt' was not" "$(column notes ben)"
}

test_only_students_work_gets_a_score() {
    two_sheets
    put roster.csv 'Email' "o'brien@example.edu" 'b@example.edu'
    answer 1 "o'brien@example.edu/a.txt"
    put class/b@example.edu.rtf '{\rtf1 1.a: 1}'
    touch class/marks.json
    same "o'brien@example.edu=1 b@example.edu=null" \
        "$(grade lab.yaml --class class --roster roster.csv --feedback class/reports -o class/marks.json --json &&
            jq -r '[.students[] | "\(.id)=\(.score)"] | join(" ")' class/marks.json)"
}

test_a_file_left_over_from_an_earlier_upload_is_noted() {
    script_lab
    sed -i "s/files: sim.sh/&, also: ['*.inc']/" lab/assignment.yaml
    put 'class/1-7 - A - May 1, 2024 900 AM/own.inc' true
    submit '. ./own.inc'
    mv work 'class/1-7 - A - May 2, 2024 900 AM'
    put roster.csv id,name a,A
    same a=4 "$(rows lab --class class --roster roster.csv)"
    same "'own.inc' was used, though it is from an earlier upload" "$(column notes a)"
}

test_an_export_from_gradescope() {
    two_sheets
    local top=assignment_9_export
    answer 1 $top/submission_1/a.txt $top/submission_2/a.txt
    answer 2 $top/submission_1/b.txt
    put class/$top/submission_metadata.yml --- 'submission_1:' '  :submitters:' '  - :name: Ana Alpha' \
        "    :sid: '1'" '    :email: ana@x.edu' '  - :name: Ben Beta' '    :sid:' '    :email: ben@x.edu' \
        '  :results: {tests: [{name: t}]}' '  :history:' '  - :submitters:' '    - :email: cy@x.edu' \
        'submission_2:' '  :score: 1.0' '  :submitters:' "  - {':name': C, ':sid': '3', ':email': cy@x.edu}"
    same 'ana@x.edu=3 ben@x.edu=3 cy@x.edu=1' "$(rows lab.yaml --class class)"
    put roster.csv id,name 3,Cy ben,Ben 1,Ana
    same '3=1 ben=3 1=3' "$(rows lab.yaml --class class/$top --roster roster.csv)"
    echo '  - "' >>class/$top/submission_metadata.yml
    refuses 'submission_metadata.yml:19: this is not valid YAML' grade lab.yaml --class class
}

test_what_cannot_be_read_or_written_is_a_note() {
    two_sheets
    answer 1 {ada,bob,cy,dee}/a.txt
    answer 2 {ada,bob,dee}/b.txt cy/more/b.txt
    mkdir -p told/dee.txt
    chmod 0 class/bob/a.txt class/cy/more
    local as_user=()
    [[ $(id -u) != 0 ]] || as_user=(setpriv '--bounding-set=-dac_override,-dac_read_search')
    "${as_user[@]}" cachesim grade lab.yaml --class class --feedback told -o marks.csv
    chmod 700 class/cy/more
    same 'ada,3,1,2 bob,,,2 cy,,1, dee,3,1,2' "$(tail -n +2 marks.csv | cut -d, -f1,4,6,7 | xargs)"
    has 'a.txt: Permission denied' "$(grep ^bob marks.csv)"
    has "'more' cannot be read: Permission denied" "$(grep ^cy marks.csv)"
    has 'its feedback is not written: told/dee.txt: Is a directory' "$(grep ^dee marks.csv)"
    has '3 of 3' "$(cat told/ada.txt)"
}

# usage: child_of PROCESS
child_of() {
    cat /proc/"$1"/task/*/children 2>/dev/null | awk '{ print $NF }'
}

# usage: is_asleep GRADER
is_asleep() {
    [[ $(cat "/proc/$(child_of "$(child_of "$1")")/comm" 2>/dev/null) == sleep ]]
}

test_a_worker_that_dies_loses_one_row() {
    script_lab 'cpu: 20'
    [[ -e /proc/self/task/$BASHPID/children ]] || skip 'the kernel does not list children'
    for id in a b c; do
        submit "[ $id != b ] || exec sleep 50"
        mkdir -p class tmp
        mv work class/$id
    done
    TMPDIR=$PWD/tmp cachesim grade lab --class class --uncontained -j 1 -o marks.csv &
    local grader=$!
    await is_asleep $grader
    kill -KILL "$(child_of $grader)"
    wait $grader
    same 'a,4 b, c,4' "$(tail -n +2 marks.csv | cut -d, -f1,4 | xargs)"
    has 'not marked: its marking was cut off: Killed' "$(cat marks.csv)"
}

# usage: with_small_disk KIB COMMAND...
with_small_disk() {
    mkdir -p small
    unshare --mount mount -t tmpfs small small 2>/dev/null || skip 'no mount namespace'
    # shellcheck disable=SC2016 # the inner shell expands them
    unshare --mount sh -c 'mount -t tmpfs -o size="$0"k small small && "$@"' "$@"
}

test_a_full_disk_takes_neither_marks_nor_the_gradebook() {
    two_sheets
    answer 1 {s1,s2,s3,s4,s5}/a.txt
    answer 2 {s1,s2,s3,s4,s5}/b.txt
    local page=$(($(getconf PAGESIZE) / 1024))
    with_small_disk $((3 * page)) sh -c 'cachesim grade lab.yaml --class class --feedback small/told -o small/marks.csv &&
        cp -r small kept'
    same '3 3 3 3 3' "$(tail -n +2 kept/marks.csv | cut -d, -f4 | xargs)"
    same 's1.txt s2.txt' "$(cd kept/told && echo *)"
    same 3 "$(grep -c 'feedback is not written.*No space' kept/marks.csv)"
    rm -r class
    script_lab
    submit true
    mkdir class
    cp -r work class/a
    head -c 2M /dev/zero | tr '\0' '\n' >>work/sim.sh
    mv work class/b
    with_small_disk 1024 env TMPDIR="$PWD/small" cachesim grade lab --class class -o marks.csv
    same 'a,4 b,' "$(tail -n +2 marks.csv | cut -d, -f1,4 | xargs)"
    has 'No space left' "$(cat marks.csv)"
}

test_a_fault_in_the_assignment_stops_the_class() {
    script_lab
    sed -i "s/run: 'sh/run: 'no-such-shell/" lab/assignment.yaml
    submit true
    mkdir class
    mv work class/a
    refuses 'assignment.yaml:2' grade lab --class class --uncontained -o marks.csv
    [[ ! -e marks.csv ]] || fail 'there is a gradebook'
}

run_tests "$@"
