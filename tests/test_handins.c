/* A class as it really arrives: platforms' names, versions, archives, and hidden traces. */
#include "support.h"
#include "util/files.h"

#define GRADE(class) "bench grade " class " -o out -f t.rep --check-only"
#define COLUMNS(list) "cut -d, -f" list " out/grades.csv | tail -n +2 | tr -d '\"'"

/* good.c is sound, and bad.c does not build. `put FILE PATH` hands one in. */
#define PUT                                                                                        \
    "put() { mkdir -p \"class/$(dirname \"$2\")\"; cp $1 \"class/$2\"; }\n"                        \
    "pack() { rm -rf p; mkdir -p p/lab; cp $1 p/lab/mm.c; case $2 in *.zip) (cd p; zip -qr "       \
    "../packed lab); put packed.zip \"$2\"; rm packed.zip;; *) tar -C p -czf packed lab; put "     \
    "packed \"$2\";; esac; }\n"

static void start(void)
{
    need_sandbox();
    write_file("t.rep", "a 0 8\nf 0\n");
    write_file("bad.c", "int mm_init(void) { oops }\n");
    run(0, "mkdir class; cp $SOURCE/include/skeleton.c good.c");
}

TEST(each_platforms_names_give_one_row_a_student)
{
    start();
    run(1, PUT "put bad.c doeann_101_9_mm.c; put good.c doeann_101_10_mm-1.c\n"
               "put good.c doeann_LATE_102_11_mm.c; put t.rep doeann_LATE_102_12_report.pdf\n"
               "put good.c 'Bo Li_77_assignsubmission_file_/mm.c'\n"
               "put t.rep 'Bo Li_77_assignsubmission_onlinetext_/onlinetext.html'\n"
               "pack good.c 'Cy Wu_78_assignsubmission_file_lab.zip'\n"
               "put bad.c 'Lab_6_di_x_attempt_2026-03-09-23-00-00_mm.c'\n"
               "pack good.c 'Lab_6_di_x_attempt_2026-03-10-01-00-00_lab.tar.gz'\n"
               "put t.rep 'Lab_6_ed_attempt_2026-03-10-01-00-00.txt'\n"
               "put bad.c fe_x@u.edu_2_mm.c; put good.c fe_x@u.edu_10_mm.c\n"
               "put t.rep fe_x@u.edu_10_malloc_autograde.txt\n"
               "put bad.c gi@u.edu/2_mm.c; put good.c gi@u.edu/10_mm.c\n"
               "put good.c team-1.c; put bad.c team-2.c; put good.c __MACOSX/team-1.c\n"
               "zip -qr class.zip class; " GRADE("class.zip") "");
    assert_string_equal(run(0, COLUMNS("1,2,11,12,14")),
                        "Bo Li,true,77,Bo Li_77_assignsubmission_file_/mm.c,\n"
                        "Cy Wu,true,78,Cy Wu_78_assignsubmission_file_lab.zip/lab/mm.c,\n"
                        "di_x,true,di_x,Lab_6_di_x_attempt_2026-03-10-01-00-00_lab.tar.gz/lab/mm.c,"
                        "Lab_6_di_x_attempt_2026-03-09-23-00-00_mm.c\n"
                        "ed,false,ed,Lab_6_ed_attempt_2026-03-10-01-00-00.txt,\n"
                        "doeann (101),true,101,doeann_101_10_mm-1.c,doeann_101_9_mm.c\n"
                        "doeann (102),true,102,doeann_LATE_102_11_mm.c,\n"
                        "fe_x@u.edu,true,fe_x@u.edu,fe_x@u.edu_10_mm.c,fe_x@u.edu_2_mm.c\n"
                        "gi@u.edu,true,gi@u.edu,gi@u.edu/10_mm.c,gi@u.edu/2_mm.c\n"
                        "team-1,true,,team-1.c,\nteam-2,false,,team-2.c,\n");
    run(1, "cp out/grades.csv zip.csv; " GRADE("class") " || true; cmp zip.csv out/grades.csv\n"
                                                        "tar czf class.tgz -C class .; " GRADE(
                                                            "class.tgz") "");
    assert_stdout_has("0 graded now, 10 unchanged");
    run(0, PUT "rm -r class; put good.c lab-6-submissions/lab-6-octo-cat/src/mm.c\n" GRADE(
               "class") "; " COLUMNS("1,11"));
    assert_stdout_has("lab-6-octo-cat,octo-cat\n");
}

TEST(the_latest_version_counts_or_the_row_says_that_it_cannot_be_told)
{
    start();
    run(1, PUT "put bad.c a/mm.c; put good.c a/mm-1.c\n"
               "put bad.c b/mm_2.c; put good.c b/mm_10.c\n"
               "pack bad.c c/lab.zip; pack good.c 'c/lab (1).zip'\n"
               "put good.c d/mm.c; put bad.c d/mm-2.c; put t.rep d/Makefile\n"
               "put good.c e/mm.c; pack bad.c e/handout.tar.gz\n"
               "put good.c f/old/mm.c; put bad.c f/new/mm.c\n"
               "pack good.c g/one.zip; pack bad.c g/two.zip\n"
               "put good.c h/mm-1.c; put bad.c 'h/mm (1).c'\n" GRADE("class") "");
    run(0, COLUMNS("1,2,12,14-"));
    assert_stdout_has(
        "a,true,a/mm-1.c,a/mm.c,\nb,true,b/mm_10.c,b/mm_2.c,\n"
        "c,true,c/lab (1).zip/lab/mm.c,c/lab.zip,\n"
        "d,true,d/mm.c,,not used: d/mm-2.c\n"
        "e,true,e/mm.c,,not used: e/handout.tar.gz\n"
        "f,false,f,,the latest allocator cannot be told among f/new/mm.c, f/old/mm.c;");
    assert_stdout_has("told among g/one.zip/lab/mm.c, g/two.zip/lab/mm.c;");
    assert_stdout_has("told among h/mm (1).c, h/mm-1.c;");
}

TEST(helper_files_come_along_under_their_own_names)
{
    start();
    write_file("class/ann_5_1_list.h", "#error old\n");
    write_file("class/ann_5_7_list-1.h", "int list_size(void);\n");
    write_file("class/ann_5_8_list-1.c", "int list_size(void) { return 0; }\n");
    run(0, "(echo '#include \"list.h\"\nint uses(void) { return list_size(); }'; cat good.c) "
           ">class/ann_5_6_mm-1.c\n" GRADE("class") "");
    assert_stdout_has("1 submission");
}

TEST(no_handin_goes_unmentioned)
{
    start();
    run(1, PUT "put good.c a.c.txt; put good.c b.cpp; put t.rep c.rar; put t.rep d.zip\n"
               "mkdir class/e; put t.rep f/notes.pdf; put good.c g.c; pack bad.c g.zip\n"
               "put good.c $'h\\xe9/mm.c'; put bad.c $'h\\xe8/mm.c'; put t.rep README.md\n"
               "put good.c '<i>.c'; " GRADE("class") "");
    assert_stderr_has("README.md is taken for no handin");
    run(0, COLUMNS("1,2,15-"));
    assert_stdout_has("<i>,true,\na,true,\nb,false,there is no mm.c or other C file, only b.cpp;");
    assert_stdout_has("c,false,there is no mm.c or other C file, only c.rar;");
    assert_stdout_has("d,false,d.zip is no zip or tar file");
    assert_stdout_has("e,false,it is empty");
    assert_stdout_has("only f/notes.pdf;");
    assert_stdout_has("g,true,\ng.zip,false,\nh%E8,false,\nh%E9,true,\n");
    run(0, "! grep '<i>' out/report.html; cat out/report.html");
    assert_stdout_has("&lt;i&gt;");
    assert_stdout_has("<li><b>f</b>");
    run(0, "cat out/submissions/g.zip/feedback.txt");
    assert_stdout_has("mm.c:1:");
    assert_output_lacks("peak bytes");
    assert_refused(GRADE("t.rep"), "t.rep is no zip or tar file");
}

TEST(a_harmful_archive_costs_its_own_row_alone)
{
    start();
    run(1, PUT "put good.c good.c; mkdir w; cd w; cp ../good.c mm.c; echo SECRET >../secret\n"
               "tar cPf ../class/climbs.tar --transform s,^,../../../, mm.c\n"
               "tar cPf ../class/rooted.tar --transform s,^,$PWD/evil/, mm.c\n"
               "ln -s $PWD door; tar cf ../class/through.tar door\n"
               "tar rf ../class/through.tar --transform s,^,door/evil, mm.c\n"
               "truncate -s 5G huge; tar cSzf ../class/huge.tgz mm.c huge; rm huge\n"
               "truncate -s 40M big.h; zip -q ../class/big.zip mm.c big.h; rm big.h\n"
               "zip -qP word ../class/locked.zip mm.c\n"
               "zip -q 1.zip mm.c; zip -q 2.zip 1.zip; zip -q 3.zip 2.zip; cp 3.zip ../class\n"
               "zip -q ../class/4.zip 3.zip; head -c 200 1.zip >../class/cut.zip\n"
               "mkdir many; (cd many; seq 10001 | xargs touch); tar cf ../class/many.tar many\n"
               "ln -sf $PWD/../secret mm.c; zip -qy ../class/link.zip mm.c; cd ..\n"
               "tar czf class.tgz class; " GRADE("class.tgz") "");
    run(0, "! grep -r SECRET out && test -z \"$(find . -name 'evil*')\"\n"
           "test -z \"$(ls $XDG_CACHE_HOME/malloc-bench/unpacked)\"; " COLUMNS("1,2,15-"));
    static const char *const rows[] = {
        "3,true,\n4,false,4.zip/3.zip/2.zip/1.zip is over the limit",
        "big,false,big.zip has over 32 MiB",
        "climbs,false,in climbs.tar, ../../../mm.c has a path that leads out",
        "cut,false,",
        "good,true,\nhuge,false,huge.tgz expands to over 256 MiB",
        "link,false,in link.zip, mm.c is a link",
        "locked,false,in locked.zip, mm.c is damaged or has a password",
        "many,false,many.tar has over 10000 files",
        "rooted,false,in rooted.tar, /",
        "through,false,in through.tar, door/evilmm.c has a path that passes through a link"};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        assert_stdout_has(rows[i]);
}

TEST(a_bad_entry_of_the_classs_own_archive_costs_one_row)
{
    start();
    run(1, PUT "put good.c a/mm.c; put good.c b/mm.c; ln -s a/mm.c class/c.c; cd class\n"
               "tar cf ../class.tar *; tar rPf ../class.tar --transform s,^a,b/../../x, a/mm.c\n"
               "cd ..; " GRADE("class.tar") "");
    run(0, COLUMNS("1,2,15"));
    assert_stdout_has("a,true,\nb,false,b/../../x/mm.c has a path that leads out of the "
                      "archive\nc,false,c.c is a link");
}

static void write_course(void)
{
    write_file("lab/config.h", "#define DEFAULT_TRACEFILES \"open.rep\", \"sly.rep\"\n");
    write_file("lab/course.ini", "util_weight = 1\npoints = 50\ntrace_points = 3.333\n"
                                 "hidden_traces = sly.rep more/slyer.rep\n");
    write_file("lab/open.rep", "a 0 8\nf 0\n");
    write_file("lab/sly.rep", TRIGGER_TRACE);
    write_file("lab/more/slyer.rep", "a 0 4321\nf 0\n");
    write_file("crash.c", text_format("#define BUG CRASH\n%s", run(0, "cat $FIXTURES/buggy.c")));
}

TEST(hidden_traces_are_graded_and_stay_hidden)
{
    start();
    write_course();
    const char *command = "bench grade class --lab lab -o out --gradescope --autolab 2>&1";
    run(1, "cp good.c crash.c bad.c class; %s", command);
    assert_output_lacks("sly");
    run(0, "! grep -rE --exclude-dir=source 'sly|[^.0-9]4,?321|a 3 777|misbehave' out/submissions\n"
           "test -z \"$(grep -r sly out/submissions)\"; " COLUMNS("1,6-8,13"));
    assert_stdout_has("bad,0,build,open.rep,0\ncrash,2,crash,sly.rep,6.67\ngood,3,,,");
    run(0, "cat out/submissions/crash/feedback.txt");
    assert_stdout_has("The course hides this trace");
    assert_stdout_has("Static data: ");
    run(1, "cp out/grades.csv first.csv; %s || s=$?; cmp first.csv out/grades.csv; exit $s",
        command);
    assert_stdout_has("0 graded now");
    run(0, "bench plot out/submissions/good/results.json -o pictures; cat out/report.html");
    assert_stdout_has("sly.rep (hidden)");
    assert_stdout_has("<circle");
    assert_refused("rm lab/more/*; bench grade class --lab lab -o out",
                   "the hidden trace more/slyer.rep is not among");
    run(0, "cp good.c lab/mm.c; bench lab --check-only");
    assert_stderr_has("also grades hidden traces");
}

/* The uploads that each recipe is given, and a word of what each then gets. */
static const struct upload {
    const char *command, *points, *word;
} uploads[] = {
    {"true", "0", "it is empty"},
    {"cp ../crash.c mm.c", "6.67", "hides this trace"},
    {"cp ../crash.c a.h; echo '#include \"a.h\"' >mm.c; tar cf handin.tar mm.c a.h; rm mm.c a.h",
     "6.67", "handin.tar/mm.c"},
    {"echo '#include \"'$PWD/../lab/sly.rep'x\"' | tr -d x >mm.c", "0", "does not build"},
};

static void start_container(void)
{
    start();
    write_course();
    run(0, "cc -w $FIXTURES/container.c -lseccomp -o container");
    need_command("./container $BUILD/lib/malloc-bench/confine tool -s -l -r / -- true");
}

TEST(the_gradescope_recipe_works_in_a_container)
{
    start_container();
    /* The checkout is one that is built already. */
    write_file("source/bench/setup", "");
    write_file("source/bench/Makefile",
               "install:\n\tcmake --install $(BUILD) --prefix $(PREFIX)\n");
    run(0, "cp -r lab source; MAKEFLAGS= AUTOGRADER=$PWD $SOURCE/recipes/gradescope/setup.sh");
    const char *grade = "AUTOGRADER=$PWD ./container %s $SOURCE/recipes/gradescope/run_autograder "
                        ">/dev/null; cat results/results.json";
    for (size_t i = 0; i < G_N_ELEMENTS(uploads); i++) {
        run(0, "rm -rf submission; mkdir submission; cd submission; %s", uploads[i].command);
        run(0, grade, "");
        assert_stdout_has(uploads[i].word);
        assert_output_lacks("777");
        assert_jq(text_format(".score == %s", uploads[i].points), "true");
    }
    run(0, grade, "--no-landlock");
    assert_jq(".output | test(\"no grade\")", "true");
}

TEST(the_autolab_recipe_works_in_a_container)
{
    start_container();
    run(0, "tar cf autograde.tar lab -C $SOURCE/recipes/autolab autograde.sh");
    for (size_t i = 0; i < G_N_ELEMENTS(uploads); i++) {
        run(0,
            "rm -rf job; mkdir job; cd job; %s; cp ../autograde.tar .\n"
            "cp $SOURCE/recipes/autolab/autograde-Makefile Makefile\n"
            "PATH=$BUILD/bin:$PATH ../container env -u MAKEFLAGS -u MAKELEVEL make 2>&1 | tee "
            "../all",
            uploads[i].command);
        assert_stdout_has(uploads[i].word);
        assert_output_lacks("777");
        run(0, "tail -n 1 all");
        assert_jq(text_format(".scores.Perf == %s", uploads[i].points), "true");
    }
}

TEST(every_pattern_has_a_variant_for_each_seed)
{
    run(0, "for p in $(bench trace generate --help | sed -n '/^Patterns/,/^$/s/^  "
           "\\([a-z]\\S*\\).*/\\1/p'); do\n"
           "for seed in 1 77 78 77; do bench trace generate $p count=300 --seed $seed | "
           "grep '^[ar] ' | cut -d' ' -f3 | cksum; done | sort -u | wc -l; done | xargs");
    assert_stdout_has("3 3 3 3 3 3 3 3 3 3\n");
}
