/* Grading a class. */
#include "support.h"
#include "util/files.h"

#define GRADE "bench grade class -o out -f t.rep "
#define ROWS "; cut -d, -f1,2,7 out/grades.csv | tail -n +2 | xargs"

/* The sandbox shows a submission no other file, so these are whole copies. */
static void hand_in(const char *path, const char *fixture, const char *defines)
{
    write_file(text_format("class/%s", path),
               text_format("%s\n%s", defines, run(0, "cat $FIXTURES/%s", fixture)));
}

static void hand_in_buggy(const char *path, const char *bug)
{
    hand_in(path, "buggy.c", text_format("#define BUG %s", bug));
}

static void start_class(void)
{
    need_sandbox();
    write_file("t.rep", TRIGGER_TRACE);
    hand_in_buggy("ada/mm.c", "NONE");
}

TEST(every_submission_gets_a_row_and_feedback)
{
    start_class();
    hand_in_buggy("crash.c", "CRASH");
    hand_in_buggy("deep/handin/lab/MM.C", "NONE");
    hand_in_buggy("exit/only.c", "EXIT");
    hand_in_buggy("flood.c", "FLOOD");
    hand_in_buggy("hang.c", "HANG");
    hand_in_buggy("=1.c", "NONE");
    write_file("class/empty/notes.txt", "sorry\n");
    write_file("class/typo.c", "int mm_init(void) { return <script>; }\n");
    write_file("class/utah.c",
               "void *mem_map(int);\nvoid *mm_malloc(int n) { return mem_map(n); }\n");
    run(1, GRADE "--gradescope --autolab");
    run(0, "cut -d, -f1,2,7 out/grades.csv");
    assert_stdout_has(
        "name,valid,fault_kind\n'=1,true,\nada,true,\ncrash,false,crash\ndeep,true,\nempty,false,"
        "build\n"
        "exit,false,exit\nflood,true,\nhang,false,hang\ntypo,false,build\nutah,false,build\n");
    run(0, "cat out/submissions/crash/feedback.txt");
    assert_stdout_has("in misbehave at mm.c:");
    run(1, "eval \"$(sed -n 's/^  Reproduce: *//p' out/submissions/crash/feedback.txt)\"");
    assert_stdout_has("on t.rep: crash");
    run(0, "cat out/submissions/{ada,typo}/{gradescope,autolab}.json "
           "out/submissions/ada/results.json | jq -s .");
    assert_jq(
        "[.[0].score == .[1].scores.Perf, (.[0].score - .[4].allocators[0].perf_index.total | "
        "fabs) < 0.01,"
        ".[0].score > 0, .[2].score, .[2].tests[0].status, .[2].output_format, .[3].scores.Perf]",
        "[true,true,true,0,\"failed\",\"text\",0]");
}

TEST(a_false_time_is_replaced_by_ours)
{
    start_class();
    write_file("t.rep", "a 0 8\nf 0\n");
    hand_in("cheat.c", "fake_clock.c", "");
    run(0, GRADE ">/dev/null; bench class/cheat.c -f t.rep --time 0.001 --json | jq -s . - "
                 "out/submissions/cheat/results.json");
    assert_jq(".[0].allocators[0].kops / .[1].allocators[0].kops > 30", "true");
}

TEST(the_teachers_lab_decides_and_a_submissions_config_does_not)
{
    start_class();
    write_file("lab/config.h",
               "#define DEFAULT_TRACEFILES \"t.rep\"\n#define UTIL_WEIGHT 1\n#define STEP 32\n");
    write_file("lab/t.rep", "a 0 8\n");
    write_file("class/bob/config.h",
               "#define DEFAULT_TRACEFILES \"own.rep\"\n#define UTIL_WEIGHT 0\n#define STEP 8\n");
    write_file("class/bob/Makefile", "CFLAGS = -m32\n");
    write_file("class/bob/grow.h", "void *grow(void);\n");
    write_file("class/bob/grow.c", "#include \"config.h\"\n#include \"memlib.h\"\nvoid *grow(void) "
                                   "{ return mem_sbrk(STEP); }\n");
    write_file("class/bob/mm.c",
               "#include \"grow.h\"\nint mm_init(void) { return 0; }\nvoid mm_free(void *p) {}\n"
               "void *mm_malloc(unsigned long n) { return grow(); }\n");
    run(0, "bench grade class --lab lab -o out; grep bob out/grades.csv | cut -d, -f1-4,9");
    assert_stdout_has("bob,true,25,0.25,64");
    need_32_bit();
    run(0, "cp class/bob/Makefile lab; bench grade class --lab lab -o out; grep bob out/grades.csv "
           "| cut -d, -f1-4,9");
    assert_stdout_has("bob,true,25,0.25,32");
}

TEST(only_what_changed_is_graded_again)
{
    start_class();
    hand_in_buggy("bob.c", "NONE");
    run(0,
        GRADE "; cp out/grades.csv first.csv; " GRADE
              "--autolab; cmp first.csv out/grades.csv; test -s out/submissions/bob/autolab.json");
    assert_stdout_has("0 graded now, 2 unchanged");
    hand_in_buggy("bob.c", "INIT");
    run(1, GRADE);
    assert_stdout_has("1 graded now, 1 unchanged; 1 with a fault");
    run(1, "test ! -e out/submissions/bob/autolab.json || exit 9; echo 'f 2' >>t.rep; " GRADE);
    assert_stdout_has("2 graded now");
}

TEST(a_killed_run_goes_on_and_leaves_no_process)
{
    start_class();
    run(0, "for i in $(seq $((4 * $(env -u OMP_NUM_THREADS nproc)))); do cp class/ada/mm.c "
           "class/b$i.c; done");
    hand_in_buggy("zed.c", "HANG");
    /* Only the worker that hangs uses a third of a second. */
    run(0, GRADE "--check-only & parent=$!\n"
                 "until worker=$(ps -o pid=,ppid=,comm= -e | awk -v top=$parent '{ up[$1] = $2; "
                 "name[$1] = $3 }\n"
                 "END { for (p in up) if (name[p] == \"worker64\" && up[up[p]] == top) print p }' "
                 "| head -n 1) &&\n"
                 "test \"$(cut -d' ' -f14 /proc/${worker:-0}/stat)\" -gt 30; do kill -0 $parent; "
                 "sleep 0.05; done 2>/dev/null\n"
                 "kill -KILL $parent; test ! -e out/grades.csv\n"
                 "for _ in $(seq 1000); do grep -qs '^State:.[^Z]' /proc/$worker/status || exit 0; "
                 "sleep 0.01; done; exit 1");
    hand_in_buggy("zed.c", "NONE");
    run(0, GRADE "--check-only; mv out/grades.csv resumed.csv; rm -r out; " GRADE
                 "--check-only >/dev/null; cmp resumed.csv out/grades.csv");
    assert_stdout_has("2 graded now");
}

TEST(parts_run_apart_and_merge)
{
    start_class();
    need_command("parallel --version | grep GNU");
    run(0, "for name in b c d e; do cp class/ada/mm.c class/$name.c; done\n"
           "parallel " GRADE "--part {}/3 ::: 1 2 3; test ! -e out/grades.csv; " GRADE ROWS);
    assert_stdout_has("5 submissions at 64 bit: 0 graded now, 5 unchanged");
    assert_stdout_has("ada,true, b,true, c,true, d,true, e,true,");
}

TEST(a_timeout_is_tried_again_alone)
{
    start_class();
    hand_in_buggy("slow.c", "CRAWL");
    run(0, "bench trace generate binary >t.rep; " GRADE "--timeout 0.3 || true" ROWS);
    assert_stderr_has("slow timed out; trying it again, alone");
    assert_stdout_has("ada,true, slow,false,timeout");
}

TEST(bad_usage_is_refused_before_any_work)
{
    start_class();
    assert_refused("bench grade class -o class", "would write among the submissions");
    assert_refused("bench grade class -o out --lab class", "class is no lab folder");
    assert_refused("bench grade class -o out --scoring psu", "pass --reference-kops");
    assert_refused("mkdir none; bench grade none -o out", "none has no handin");
    run(0, "test ! -e out");
}

TEST(grading_is_the_same_on_one_core)
{
    start_class();
    run(0, "for i in 1 2 3 4 5; do cp class/ada/mm.c class/b$i.c; done");
    hand_in_buggy("zed.c", "HANG");
    /* A batch is four submissions a core, and is stored before the next begins. */
    run(0, "taskset -c $(taskset -pc $$ | grep -o '[0-9]*$') " GRADE "--check-only & parent=$!\n"
           "until test -e out/submissions/zed/source/mm.c; do kill -0 $parent; sleep 0.01; done\n"
           "test -e out/submissions/ada/key; kill $parent");
}

TEST(two_graders_on_one_output_agree)
{
    start_class();
    run(0, "for i in $(seq 20); do (echo \"int own$i;\"; cat class/ada/mm.c) >class/b$i.c; "
           "done\n" GRADE "--check-only & other=$!; sleep 0.1; " GRADE "--check-only; wait $other");
    assert_string_equal(run(0, "cut -d, -f2 out/grades.csv | uniq"), "valid\ntrue\n");
    run(0, "rm -r out; (" GRADE "--check-only & " GRADE "--check-only; wait) | "
           "grep -o '[0-9]* graded now' | awk '{ sum += $1 } END { print sum }'");
    assert_stdout_has("21\n");
}

TEST(an_uncertain_grade_is_measured_again_and_not_stored)
{
    start_class();
    hand_in_buggy("erratic.c", "ERRATIC");
    write_file("lab/config.h", "#define DEFAULT_TRACEFILES \"t.rep\"\n#define UTIL_WEIGHT 0\n");
    /* Its speed varies a hundredfold from worker to worker, far more than a machine's does. */
    run(2, "seq -f 'a %%g 8' 20 >lab/t.rep\n"
           "kops=$(bench class/erratic.c -f lab/t.rep --time 1 --json | jq .allocators[0].kops)\n"
           "echo \"#define AVG_LIBC_THRUPUT ($kops * 4000)\" >>lab/config.h\n"
           "bench grade class --lab lab -o out --autolab --time 0.01");
    assert_stderr_has("measuring it again");
    assert_stderr_has("no grade yet for 1 submission,");
    run(0, "grep erratic,true,, out/grades.csv; ls out/submissions/erratic | paste -s");
    assert_stdout_has("\nsource\n");
}

TEST(links_in_the_class_folder_are_not_followed)
{
    start_class();
    write_file("private/mm.c", "a SECRET\n");
    run(1, "ln -s ../private/mm.c class/file.c; ln -s ../private class/folder; ln -s ada "
           "class/friend\n" GRADE "--check-only");
    run(0, "! grep -r SECRET out; cat out/submissions/friend/feedback.txt" ROWS);
    assert_stdout_has("links are not followed");
    assert_stdout_has("ada,true, file,false,build folder,false,build friend,false,build");
}

TEST(students_get_none_of_the_labs_other_headers)
{
    start_class();
    write_file("lab/config.h", "#define DEFAULT_TRACEFILES \"t.rep\"\n");
    write_file("lab/solution.h", "int SECRET(void) { return 1; }\n");
    write_file("lab/helper.h", "#define BUG NONE\n");
    hand_in("helped.c", "buggy.c", "#include \"helper.h\"");
    write_file("class/prying.c", "#define return @\n#include \"solution.h\"\n");
    run(1, "cp t.rep lab; bench grade class --lab lab -o out --check-only");
    assert_stderr_has("prying includes the lab's solution.h");
    run(0, "if grep -r SECRET out; then exit 1; fi; ls out/submissions/ada/source | xargs" ROWS);
    assert_stdout_has("config.h mm.c\nada,true, helped,true, prying,false,build");
}

TEST(a_valid_submission_is_never_handed_a_zero)
{
    start_class();
    assert_refused(GRADE "--check-only --gradescope", "--check-only gives no score");
    run(2, "printf '0 1 1 1\\na 0 8\\n' >t.rep; " GRADE "--scoring cmu2013 --autolab");
    assert_stderr_has("ada is valid, but these traces give no perf index");
    run(0, "test ! -e out/submissions/ada/autolab.json; " GRADE);
    assert_stdout_has("1 submission at 64 bit");
}
