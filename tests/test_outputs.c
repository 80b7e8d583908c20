/* bench replaces only what it wrote. */
#include "support.h"
#include "util/text.h"

#define TRACE "-f $FIXTURES/traces/windows.rep --time 0.001 "
#define SUMS "find . -type f -exec cksum {} + | sort"

static void expect_untouched(const char *command, const char *cause)
{
    g_autofree char *before = g_strdup(run(0, SUMS));
    assert_refused(command, cause);
    assert_string_equal(run(0, SUMS), before);
}

TEST(a_trace_replaces_no_input_and_no_other_kind_of_file)
{
    write_buggy("lab/mm.c", "CRASH");
    write_file("data.txt", "b\na\n");
    write_file("v.log", "--7-- malloc(1) = 0x10\n");
    write_file("typed.rep", TRIGGER_TRACE);
    run(0, "cp /bin/ls app; bench trace generate binary count=2 -o t.rep; ln t.rep hard; ln -s "
           "lab/mm.c soft");
    const char *const inputs[] = {
        "bench check lab -o lab/mm.c",
        "bench check lab -o soft",
        "bench check lab -t . -o t.rep",
        "bench record -o app -- ./app",
        "bench record -o data.txt -- sort data.txt",
        "bench record -o t.rep -- sort <t.rep",
        "bench record -o t.rep -- dd if=hard",
        "bench trace convert v.log -o v.log",
        "bench trace convert t.rep -o hard",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++)
        expect_untouched(inputs[i], "would overwrite an input");
    const char *const others[] = {
        "bench trace generate binary -o lab/mm.c", "bench trace generate binary -o typed.rep",
        "bench trace convert t.rep -o data.txt", "bench record -o app -- ls"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        expect_untouched(others[i], "is not a trace that bench wrote");
}

TEST(a_childs_trace_passes_over_a_name_that_is_taken)
{
    write_file("t.1-ls.trace", "mine\n");
    run(0, "bench record -o t.trace -- bash -c 'exec ls'; mv t.1-bash.trace kept || true\n"
           "echo mine >t.1-bash.trace; bench record -o t.trace -- bash -c 'exec ls'\n"
           "grep -x mine t.1-bash.trace; test -s t.2-bash.trace");
}

TEST(no_file_of_a_folder_of_results_is_replaced_unless_it_is_ours)
{
    run(0, "bench seglist " TRACE "-o base");
    const char *const cases[][2] = {
        {"results.json", "bench seglist " TRACE},
        {"results.csv", "bench compare seglist seglist " TRACE},
        {"summary.md", "bench gate base/results.json"},
        {"action-benchmark.json", "bench gate base/results.json"},
        {"report.html", "bench plot base/results.json"},
        {"index.png", "bench plot base/results.json"},
        {"pareto.svg", "bench plot base/results.json"},
        {"timeline.values.dat", "bench explain seglist -f $FIXTURES/traces/windows.rep"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        run(0, "rm -rf out; mkdir out; echo '# mine' >out/%s", cases[i][0]);
        expect_untouched(text_format("%s -o out", cases[i][1]),
                         "that bench wrote, so it is not overwritten");
    }
}

TEST(a_chart_that_is_not_drawn_removes_no_ones_files)
{
    run(0, "bench seglist --check-only -o out; echo mine | tee out/index.png >out/index.users.dat\n"
           "bench plot out/results.json -o out; test -s out/index.png -a -s out/index.users.dat");
}

TEST(our_own_outputs_are_replaced_and_keep_their_modes)
{
    write_buggy("bad.c", "CRASH");
    write_file("../t.rep", TRIGGER_TRACE);
    const char *all =
        "bench seglist " TRACE "-o out; bench plot out/results.json -o out\n"
        "bench explain seglist -f ../t.rep -o out; bench gate out/results.json --slowdown 1000 -o "
        "gate\n"
        "bench trace generate binary -o a.rep.zst; bench trace convert a.rep.zst -o b.zst\n"
        "bench record -o c.trace -- ls; ! bench check bad.c -f ../t.rep -o d.rep";
    run(0, "touch c.trace; %s", all);
    run(0, "chmod 600 out/* a.* b.* c.* d.*; chmod 664 gate/*; umask 022; %s", all);
    assert_string_equal(run(0, "stat -c %%a out/* a.* b.* c.* d.* gate/* | uniq"), "600\n664\n");
}

TEST(grade_replaces_nothing_of_the_teachers)
{
    const char *const theirs[] = {"grades.csv", "submissions/alice/source/mm.c",
                                  "submissions/alice/feedback.txt", "submissions/alice/key"};
    run(0, "mkdir class; cp $SOURCE/include/skeleton.c class/alice.c");
    const char *grade = "bench grade class --no-sandbox " TRACE "-o course";
    for (size_t i = 0; i < G_N_ELEMENTS(theirs); i++) {
        run(0, "rm -rf course");
        write_file(text_format("course/%s", theirs[i]), "name,grade\n");
        expect_untouched(grade, "so it is not overwritten");
    }
    run(0, "rm -r course");
    write_file("course/submissions/alice/source/notes.c", "mine\n");
    run(0,
        "%s; echo >>class/alice.c; %s; grep -x mine course/submissions/alice/source/notes.c\n"
        "cmp class/alice.c course/submissions/alice/source/mm.c",
        grade, grade);
}
