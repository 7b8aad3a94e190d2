#!/usr/bin/env bash
# shellcheck source=tests/grade/class.bash
source "$(dirname "$0")/class.bash"

needs_archives() {
    grep -q 'define HAVE_LIBARCHIVE' "$build/config.h" || skip 'built without libarchive'
    command -v zip >/dev/null || skip 'no zip'
}

# One sheet, and a right and a wrong answer to it.
one_sheet() {
    put lab.yaml 'tasks: [{name: A, kind: answers, questions: [{text: t, answers: {x: 1}}]}]'
    put right/answers.txt '1.x: 1'
    put wrong/answers.txt '1.x: 9'
    mkdir class
}

test_missing() {
    script_lab
    put work/simulator.sh true
    same '0 0 0' "$(marks lab work)"
    told $'sim.sh is missing, or is not a plain file.\nThe submission has: simulator.sh'
    same '0 0 0' "$(marks lab nowhere)"
    ln -s ../lab/secret.trace work/sim.sh
    same '0 0 0' "$(marks lab work)"
    told 'not a plain file'
}

test_a_misnamed_program_is_found() {
    script_lab
    submit true
    mv work/sim.sh 'work/Sim (1).sh'
    put work/sim.txt 'my notes'
    same '1 1 2' "$(marks lab work)"
    told "'Sim (1).sh' was taken for sim.sh"
}

test_other_files_are_taken_but_never_the_assignments() {
    script_lab
    sed -i "s/files: sim.sh/&, also: ['*.trace']/" lab/assignment.yaml
    submit 'find . -name "*.trace"; exit'
    put work/own/mine.trace ''
    mv lab work
    same '0 1 2' "$(marks work/lab work)"
    same '| ./own/mine.trace' "$(jq -r '.tests[0].feedback' marks.json | grep '^|')"
}

test_work_is_found_among_other_things() {
    script_lab
    sed -i "s/files: sim.sh/&, also: ['*.sh']/" lab/assignment.yaml
    submit 'find . -name "*.sh" | grep -qv -e ./sim.sh -e ./lib/own.sh && exit; . lib/own.sh'
    put work/lib/own.sh true
    mkdir -p class/{nested/{a/b,docs},strays}
    cp -r work class/nested/a/b
    touch class/nested/report.pdf class/nested/docs/build.sh
    cp -r work/* class/strays
    for stray in venv/a/b/c/d/e/f/g/h/i/j/k/l/m node_modules/x .git/hooks __MACOSX env/lib/site-packages; do
        put class/strays/$stray/sim.sh exit
    done
    put class/lost/venv/sim.sh true
    put class/lost/src/cache.py true
    same 'lost=0 nested=4 strays=4' "$(rows lab --class class)"
    same "sim.sh is missing; looked all through 'lost' but for 'venv', and found src/cache.py" "$(column notes lost)"
    same '' "$(column notes nested)$(column notes strays)"
    same "'a/b/work/sim.sh' was taken for sim.sh" "$(column matches nested)"
}

test_two_versions_are_never_chosen_between_in_silence() {
    one_sheet
    mkdir class/{beside,within,equal,named,readme}
    cp -r right wrong class/beside
    cp -r right/* wrong class/within
    cp -r right class/equal/one
    cp -r right class/equal/two
    cp right/* 'class/named/answers (1).txt'
    cp wrong/* 'class/named/answers (2).txt'
    cp -r right class/readme
    touch class/readme/README.md
    same 'beside=null equal=1 named=null readme=1 within=1' "$(rows lab.yaml --class class)"
    same "cachesim: note: beside: not marked: answers.txt could be 'right/answers.txt' or 'wrong/answers.txt', which differ
cachesim: note: named: not marked: answers.txt could be 'answers (1).txt' or 'answers (2).txt', which differ
cachesim: note: within: answers.txt was marked, and 'wrong/answers.txt' was not
cachesim: note: 2 of 5 rows have no score; see the notes" "$(cat stderr)"
    same 0 "$(marks lab.yaml class/beside)"
    told 'which differ; hand in only one'
    rm -r class/*
    mkdir class/{a,b}
    cp -r wrong class/a
    cp right/answers.txt class/a/week3.txt
    cp -r right class/b
    cp wrong/answers.txt class/b/my-answers.txt
    same 'a=1 b=null' "$(rows lab.yaml --class class)"
    same "week3.txt was marked, and 'wrong/answers.txt' was not" "$(column notes a)"
}

test_a_task_may_name_its_folder_among_a_terms_work() {
    script_lab
    submit true
    mkdir -p term/lab3/src term/lab30
    mv work/sim.sh term/lab3/src
    put term/lab1/sim.sh 'exit 1'
    put term/lab30/sim.sh 'exit 2'
    same '0 0 0' "$(marks lab term)"
    sed -i 's/files: sim.sh/&, folder: lab3/' lab/assignment.yaml
    same '1 1 2' "$(marks lab term)"
    same '1 1 2' "$(marks lab term/lab3/src)"
}

test_the_solution_is_never_taken_for_the_work() {
    needs_archives
    cp -r "$examples/tutorial" lab
    mkdir work
    tar -cf work/autograde.tar lab
    cp -r lab work
    same '0 0 0 0 0' "$(marks work/lab work)"
    same '0 0 0 0 0' "$(marks lab work)"
    same '0 0 0 0 0' "$(marks lab lab)"
    told 'answers.txt is missing'
}

test_each_kind_of_archive() {
    needs_archives
    one_sheet
    mv right Übung
    zip -qr class/a.zip Übung
    tar -C Übung -cf class/b.tar .
    tar -czf class/c.tar.gz Übung
    tar -cjf class/d.tar.bz2 Übung
    tar -cJf class/e.txz Übung
    mkdir class/f class/g
    tar -czf 'class/f/lab.tar (1).gz' class/a.zip
    cp -r class/a.zip Übung class/g
    tar -cf class/h.tar --transform 's|/|\\|' Übung/answers.txt
    zip -qr -fz class/i.ZIP Übung
    cp -r Übung class/i
    same 'a=1 b=1 c=1 d=1 e=1 f=1 g=1 h=1 i=1' "$(rows lab.yaml --class class)"
    same '' "$(cat stderr)"
    same "'a.zip/Übung/answers.txt' was taken for answers.txt" "$(column matches a)"
    same 1 "$(marks lab.yaml class/a.zip)"
    same 1 "$(marks lab.yaml <(cat class/c.tar.gz))"
    cp wrong/answers.txt class/i
    has 'i=null' "$(rows lab.yaml --class class)"
}

test_a_program_is_built_from_its_archive() {
    needs_archives
    script_lab
    sed -i "s|files: sim.sh|&, also: ['lib/*']|" lab/assignment.yaml
    submit '. lib/own.sh; test -e notes && exit'
    put work/lib/own.sh true
    touch work/notes
    mkdir class tmp
    zip -qr class/a.zip work
    cp class/a.zip class/b.zip
    cp -r work class/b
    put class/b/lib/own.sh 'true again'
    same 'a=4 b=null' "$(TMPDIR=$PWD/tmp rows lab --class class)"
    same '' "$(ls tmp)"
    # An assignment that asks for an archive gets it unopened.
    sed -i "s/files: sim.sh/files: handin.tar/; s/build: sh -n sim.sh/build: tar xf handin.tar/" lab/assignment.yaml
    tar -C work -cf ada.tar sim.sh lib
    same '1 1 2' "$(marks lab ada.tar)"
}

test_a_broken_archive_is_no_zero() {
    needs_archives
    one_sheet
    seq 5000 >right/more.txt
    zip -qr0 whole.zip right
    head -c -100 whole.zip >class/cut.zip
    sed 's/1\.x: 1/1.x: 2/' whole.zip >class/damaged.zip
    zip -qr -P word class/locked.zip right
    tar -cz right | head -c 3000 >class/short.tgz
    echo Rar >class/other.rar
    cp -r right class/spare
    echo text >class/spare/traces.zip
    same 'cut=null damaged=null locked=null other=null short=null spare=1' "$(rows lab.yaml --class class)"
    has "'cut.zip' cannot be opened: it is not a whole zip or tar archive" "$(column notes cut)"
    has CRC "$(column notes damaged)"
    has 'it needs a password' "$(column notes locked)"
    has "'traces.zip' cannot be opened" "$(column notes spare)"
    same 0 "$(marks lab.yaml class/cut.zip)"
}

test_an_archive_is_held_to_its_limits() {
    needs_archives
    one_sheet
    mkdir tmp link big
    ln -s "$PWD/right/answers.txt" link
    tar -cf class/link.tar link
    tar -cPf class/up.tar --transform 's|^right|../..|' right/answers.txt
    tar -cPf class/root.tar --transform "s|^right|$PWD/tmp|" right/answers.txt
    tar -cf class/deep.tar --transform "s|^|$(printf '%s/' {1..12})|" right/answers.txt
    tar -cf class/twice.tar --transform 's|^wrong|right|' {right,wrong}/answers.txt
    cp class/twice.tar 0.tar
    for depth in 1 2 3; do tar -cf $depth.tar $((depth - 1)).tar; done
    mv 3.tar class/nested.tar
    truncate -s 33M big/answers.txt
    tar -cSf class/large.tar big
    truncate -s 30M big/{a,b,c}.txt
    echo | tee -a big/{a,b,c}.txt
    tar -cSf class/many.tar big/{a,b,c}.txt
    truncate -s 2G big/data
    tar -cSzf class/bomb.tgz right big/data
    tar -cSf class/traces.tar right big/data
    same 'bomb=null deep=0 large=null link=0 many=null nested=null root=null traces=1 twice=null up=null' \
        "$(TMPDIR=$PWD/tmp rows lab.yaml --class class)"
    same '' "$(ls tmp)"
    local id fragment
    while read -r id fragment; do has "$fragment" "$(column notes "$id")"; done <<'END'
bomb expands past the limit of 1 GiB
deep but for 'deep.tar/1/2/3
large larger than the limit of 32 MiB
link but for 'link.tar/link/answers.txt'
many passes the limit of 64 MiB
nested nested deeper than the limit of 3
root lies outside the archive
twice two different files are named
up lies outside the archive
END
}

test_the_download_itself_may_be_given() {
    needs_archives
    one_sheet
    put roster.csv id,name 'u1,Ana Alpha' 'u2,Jörg Müller'
    zip -qr class/alphaana_48200_7700100_lab-1.zip right
    cp wrong/answers.txt class/müllerjörg_48201_7700101_answers.txt
    (cd class && zip -qr0 ../flat.zip .)
    tar -czf wrapped.tgz class
    mkdir tmp
    for download in flat.zip wrapped.tgz; do
        same 'u1=1 u2=0' "$(TMPDIR=$PWD/tmp rows lab.yaml --class $download --roster roster.csv)"
        same '' "$(cat stderr)$(ls tmp)"
    done
    sed 's/1\.x: 9/1.x: 8/' flat.zip >damaged.zip
    same 'u1=1 u2=null' "$(rows lab.yaml --class damaged.zip --roster roster.csv)"
    has 'cannot be unpacked' "$(column notes u2)"
    head -c -50 flat.zip >cut.zip
    refuses 'cut.zip: it is not a whole zip or tar archive' grade lab.yaml --class cut.zip
    tar -cPf up.tar --transform 's|^right|..|' right/answers.txt
    refuses "up.tar: '../answers.txt' cannot be unpacked: it lies outside" grade lab.yaml --class up.tar
    refuses 'this input' grade lab.yaml --class flat.zip -o flat.zip
}

test_no_program_reads_what_was_unpacked() {
    needs_archives
    script_lab
    [[ $(id -u) == 0 ]] || unshare --user --mount true 2>/dev/null || skip 'nothing can be hidden'
    mkdir -m 755 tmp class
    submit "find $PWD/tmp -name 'b' 2>/dev/null | grep -q . && exit"
    cp -r work class/a
    mv work class/b
    zip -qr class.zip class
    same 'a=4 b=4' "$(TMPDIR=$PWD/tmp rows lab --class class.zip)"
}

test_an_interruption_leaves_nothing_unpacked() {
    needs_archives
    script_lab
    submit 'sleep 0.3'
    mkdir tmp class
    zip -qr class/a.zip work
    zip -qr class.zip class
    TMPDIR=$PWD/tmp cachesim grade lab --class class.zip --uncontained &
    await compgen -G 'tmp/*/class/class/a.zip'
    kill -KILL $!
    await rmdir tmp
}

run_tests "$@"
