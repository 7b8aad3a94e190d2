#!/usr/bin/env bash
# shellcheck source=tests/grade/class.bash
source "$(dirname "$0")/class.bash"

# As Canvas's GradebookExporter writes it.
canvas_roster() {
    put roster.csv 'Student,ID,SIS User ID,SIS Login ID,Section,Lab 2 (70),Lab (71),Current Score' \
        ',,,,,Manual Posting,,' '    Points Possible,,,,,5.00,3.00,(read only)' \
        '"Alpha, Ana",48200,20240001,u01,CS301,,,' '"=Beta, Ben",48201,,u02,CS301,,,' \
        '"Gamma, Cy",48202,20240003,u03,CS301,,EX,' '"Student, Test",48299,,9f3c1b,CS301,,,'
}

# usage: students LINE...
# Prints the id and the name of each.
students() {
    put roster.csv "$@"
    ids
}

ids() {
    two_sheets
    mkdir -p nobody/-
    cachesim grade lab.yaml --class nobody --roster roster.csv --json 2>stderr |
        jq -r '[.students[:-1][] | "\(.id) \(.name)"] | join("; ")'
}

test_rosters_as_the_systems_export_them() {
    canvas_roster
    same '48200 Alpha, Ana; 48201 =Beta, Ben; 48202 Gamma, Cy' "$(ids)"
    has 'roster.csv: left out 1 row of staff or test students' "$(cat stderr)"
    same '48200 Ana Alpha' "$(students 'LastName;FirstName;ID;SIS Login ID;Section;Lab (71)' \
        '    Points Possible;;;;;3,00' 'Alpha;Ana;48200;u01;CS301;' 'Student;Test;48299;9f3c1b;CS301;')"
    same '48200 A' "$(students 'SIS Login ID,ID,Student' ',,Points Possible' u01,48200,A)"
    same 'u01@x.edu Ana Alpha; 20240002 Ben Beta' "$(students \
        '"First name","Last name","ID number",Institution,Department,"Email address"' \
        Ana,Alpha,,,,u01@x.edu Ben,Beta,20240002,,,u02@x.edu)"
    same '20240001 Ana Alpha; u02@x.edu Ben Beta' "$(students 'First Name,Last Name,SID,Email,Role' \
        Pat,Teacher,,t@x.edu,Instructor Tim,Aide,20190001,a@x.edu,TA Rae,Reed,,r@x.edu,Reader \
        Ana,Alpha,20240001,u01@x.edu,Student Ben,Beta,,u02@x.edu,Student)"
    same 'u01 Ana Alpha; u02 Ben Beta' "$(students \
        'OrgDefinedId,Username,Last Name,First Name,Email,End-of-Line Indicator' \
        '#20240001,#u01,Alpha,Ana,u01@x.edu,#' ',#u02,Beta,Ben,u02@x.edu,#')"
    same '007 ' "$(students 'OrgDefinedId,End-of-Line Indicator' '#007,#')"
    quiz 'draw: hits'
    canvas_roster
    exits 0 quiz quiz.yaml --roster roster.csv -o out
    same '48200 48201 48202' "$(cd out/sheets && echo *)"
}

# Questions are drawn by id, so these must stay as the first release read them.
test_ids_stay_as_they_were() {
    same 'b B' "$(students Username,Name '#a,dropped out' b,B)"
    same 'u01 ' "$(students OrgDefinedId,Username 20240001,u01)"
    same 'u01@x.edu ' "$(students 'SIS User ID,Email' 20240001,u01@x.edu)"
    same '1 Test Student' "$(students id,name '1,Test Student')"
}

# Of three students, the first has both answers, the second one, and the third hands in nothing.
# usage: imports SYSTEM FIRST SECOND
imports() {
    two_sheets
    rm -rf class
    answer 1 "$2/a.txt" "$3/a.txt" stranger/a.txt
    answer 2 "$2/b.txt"
    exits 0 grade lab.yaml --class class --roster roster.csv --gradebook "$1"
    cat stdout
}

# Its importer wants Student, ID, perhaps the two SIS columns, and Section. It finds the assignment
# by the number in its heading, or else by its title.
test_a_gradebook_for_canvas() {
    canvas_roster
    same "Student,ID,SIS User ID,SIS Login ID,Section,Lab (71)
Points Possible,,,,,3
\"Alpha, Ana\",48200,20240001,u01,,3
\"'=Beta, Ben\",48201,,u02,,1" "$(imports canvas 48200 u02)"
    has 'leaves out 1 who handed in nothing: 48202' "$(cat stderr)"
    has 'leaves out 1 whose notes need a person: stranger' "$(cat stderr)"
    sed -i s/3.00/100.00/ roster.csv
    imports canvas 48200 u02
    has "the roster has 'Lab (71)' out of 100, but these marks are out of 3" "$(cat stderr)"
    put roster.csv id,name 17,Ana 18,Ben 19,Cy
    same $'Student,ID,SIS User ID,SIS Login ID,Section,Lab\nPoints Possible,,,,,3\nAna,,17,17,,3\nBen,,18,18,,1' \
        "$(imports canvas 17 18)"
}

# One unknown user ends its import, and a row with no id goes to the student before.
test_a_gradebook_for_moodle() {
    put roster.csv '"ID number","Email address"' 1,a@x.edu ,b@x.edu 3,c@x.edu
    same $'Email address,Lab\na@x.edu,3\nb@x.edu,1' "$(imports moodle 1 b@x.edu)"
    echo 4, >>roster.csv
    refuses 'roster.csv: Moodle needs a column' grade lab.yaml --class class --roster roster.csv --gradebook moodle
}

test_a_gradebook_replaces_its_earlier_self() {
    quiz '{text: t, answers: {a: 1}}'
    put class/s1.txt '1.a: 1'
    put class/s2.txt '1.a: 2'
    for heading in id Username; do
        put roster.csv $heading s1 s2
        for system in moodle moodle canvas canvas; do
            exits 0 grade quiz.yaml --class class --roster roster.csv --gradebook $system -o marks.csv
        done
    done
}

test_a_gradebook_for_brightspace() {
    put roster.csv 'OrgDefinedId,Username,Lab Points Grade <Numeric MaxPoints:10>,End-of-Line Indicator' \
        '#001,#a,,#' '#002,#b,,#' '#003,#c,,#'
    same $'OrgDefinedId,Username,Lab Points Grade,End-of-Line Indicator\n#001,#a,3,#\n#002,#b,1,#' "$(imports brightspace a b)"
    has 'out of 10, but these marks are out of 3' "$(cat stderr)"
    put roster.csv a b
    refuses 'needs a column headed OrgDefinedId or Username' \
        grade lab.yaml --class class --roster roster.csv --gradebook brightspace
    refuses '--gradebook needs --roster' grade lab.yaml --class class --gradebook brightspace
    refuses 'must be canvas, moodle or brightspace' grade lab.yaml --class class --roster roster.csv --gradebook x
}

test_faulty_rosters() {
    quiz 'draw: hits'
    put roster.csv id,name a,A ../b,B
    refuses "roster.csv:3: the id '../b'" quiz quiz.yaml --roster roster.csv -o out
    put roster.csv id,name a,A A,B
    refuses "roster.csv:3: the id 'A' is repeated" quiz quiz.yaml --roster roster.csv -o out
    put roster.csv id,name a,A ,B
    refuses 'roster.csv:3: the row has no id' quiz quiz.yaml --roster roster.csv -o out
    [[ ! -e out ]] || fail "something was written"
}

run_tests "$@"
