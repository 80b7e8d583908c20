/* From a fault to the line that has the bug, and the page that shows it. */
#include "support.h"
#include "util/text.h"

#define CHURN "bench trace generate churn count=300 live=30 max=6000 -o t.rep; "
#define FAULT "[.allocators[0].traces[].fault | values][0]"

/* Returns the line of the bug. */
static const char *plant(const char *name, const char *edit)
{
    return run(
        0,
        "sed '/\\/\\* %s \\*\\//s%s' $FIXTURES/tagged.c >mm.c; ! cmp -s mm.c $FIXTURES/tagged.c\n"
        "grep -n '/\\* %s \\*/' mm.c | cut -d: -f1 | tr -d '\\n'",
        name, edit, name);
}

#define DROP "/[^ ].*;/;/"
static const struct bug {
    const char *name, *edit, *words;
} bugs[] = {
    {"merged footer", DROP, "but the word at its end"},
    {"back link", DROP, "does not link back"},
    {"bypass", DROP, "still leads to"},
    {"absorb", DROP, "still on its list"},
    {"take", DROP, "is marked as used"},
    {"once", "/i.*;/& &/", "it is on one already"},
    {"remainder", "/LEAST/16/", "cannot hold a free block's tags and links"},
    {"room", "/ + 8 / /", "cannot hold its tags and a payload"},
    {"class", "/LISTS - 1/LISTS + 9/", "is outside its array"},
    {"reset", DROP, "After a second mm_init"},
    {"copy", "/kept :/kept - 4 :/", "realloc must keep"},
    {"end", "/HEADER/WORD/", "past the end of the heap"},
    {"keep", "/;/; if (bytes <= SIZE(block) \\&\\& bytes > kept) return block;/",
     "cannot hold its tags"},
};

TEST(a_suspect_lies_beside_each_kind_of_bug)
{
    run(0, CHURN);
    for (const struct bug *bug = bugs; bug < bugs + G_N_ELEMENTS(bugs); bug++) {
        const char *line = text_copy(plant(bug->name, bug->edit));
        run(1, "bench check mm.c -f t.rep -o small.rep");
        assert_stdout_has(bug->words);
        run(1, "bench mm.c -f small.rep --bits 64 --json");
        assert_jq(text_format(FAULT ".suspects | length <= 3 and any(.source[5:] | tonumber - %s "
                                    "| fabs <= 2)",
                              line),
                  "true");
    }
}

TEST(a_plain_run_and_feedback_lead_with_the_cause)
{
    need_32_bit();
    need_sandbox();
    plant("merged footer", DROP);
    run(1, CHURN "bench mm.c -f t.rep --bits 32 --check-only | grep -A1 ' on t.rep'");
    assert_stdout_has("\n  The heap first goes wrong in request ");
    run(0, "bench grade --one mm.c -f t.rep -o out || cat out/submissions/*/feedback.txt");
    assert_stdout_has("Suspects: mm.c:");
    run(0, "echo hidden_traces = t.rep >course.ini\n"
           "bench grade --one mm.c -f t.rep --course course.ini -o out || cat out/*/*/*.*");
    assert_stdout_has("hides this trace");
    assert_output_lacks("goes wrong");
}

TEST(check_reports_harm_that_has_not_failed)
{
    run(0, CHURN "bench check $FIXTURES/tagged.c -f t.rep");
    plant("end", "/= 1;/= WORD(ABOVE(block)) = 1;/");
    run(1, "bench mm.c -f t.rep --check-only; bench check mm.c -f t.rep");
    assert_stdout_has("nothing has failed yet");
    assert_stdout_has("(mm.c:72, in grow) goes past the end of the heap");
    plant("room", "/;/; static char seen[2][8]; seen[0][bytes % 9] = 1;/");
    run(1, "bench check mm.c -f t.rep");
    assert_stdout_has("The index 8 is outside its array");
}

TEST(causes_and_work_are_found_with_clang_too)
{
    need_command("clang --version");
    plant("merged footer", DROP);
    run(1, CHURN "BENCH_CC=clang bench mm.c -f t.rep --bits 64 --check-only");
    assert_stdout_has("but the word at its end");
    plant("room", "/;/; static char seen[2][8]; seen[0][bytes % 9] = 1;/");
    run(1, "BENCH_CC=clang bench check mm.c -f t.rep");
    assert_stdout_has("The index 8 is outside its array");
    run(0, "BENCH_CC=clang bench explain $FIXTURES/tagged.c -f t.rep --json");
    assert_jq("[.work.functions[].function] | index(\"find_fit\") >= 0", "true");
}

TEST(a_missing_return_is_named_by_the_compiler)
{
    plant("result", DROP);
    run(1, CHURN "bench mm.c -f t.rep --bits 64 --check-only");
    assert_stdout_has("can end without returning a value");
}

TEST(an_allocator_without_tags_gets_no_talk_of_them)
{
    write_file(
        "mm.c",
        "#include \"memlib.h\"\nstatic char *last;\nint mm_init(void) { last = 0; return 0; }\n"
        "void mm_free(void *p) {}\nvoid *mm_malloc(size_t n)\n{\n"
        "    if (n == 777) last[3] = 0;\n    return last = mem_sbrk((n + 7) & -8);\n}\n");
    run(1, "printf 'a 0 40\\na 1 777\\nf 0\\n' >t.rep; bench mm.c -f t.rep --bits 64 --check-only");
    assert_stdout_has("Suspects: mm.c:7, in mm_malloc");
    assert_stdout_has("lands in the live payload");
    assert_output_lacks("header");
}

TEST(gdb_can_print_variables_and_macros)
{
    run(0, "echo 'a 0 40' >t.rep; printf 'b place\\nc\\nnext\\np rest\\np SIZE(block)\\n' | "
           "bench $FIXTURES/tagged.c -f t.rep --gdb 0");
    assert_stdout_has("$1 = 4048");
    assert_stdout_has("$2 = 4096");
}

static void drive(const char *page, const char *keys)
{
    run(0, "$SOURCE/tests/drive_page.sh %s '%s'", page, keys);
}

TEST(the_page_of_a_shrunk_trace_steps_and_zooms_in_a_browser)
{
    need_command("chromium --version");
    plant("merged footer", DROP);
    run(1, CHURN "sed 's|HEADER(below) +=.*|& /* </script><img src=x> */|' mm.c >'<img src=y>.c'\n"
                 "bench check '<img src=y>.c' -f t.rep");
    assert_stdout_has("Step through: heap.html");
    drive("heap.html", "ArrowLeft,Home,ArrowRight,0,End");
    assert_jq("[(.[0] | .title, .line, .range), (map(.intruders) | add)]",
              "[\"<img src=y>, 64 bit: crash\",\"        HEADER(below) += SIZE(block); /* "
              "</script><img src=x> */\",\"32 bytes a row\",0]");
    assert_jq("[.[0].status != .[1].status, .[4].range != .[3].range, .[0].payload > 0]",
              "[true,true,true]");
    assert_jq(
        ".[2].status, (.[3].status | split(\",\")[0][-17:]), (.[3].stores | test(\"heap.4\"))",
        "After mm_init. The heap has 8 bytes.\nmalloc of block 0\ntrue");
}

TEST(the_page_of_explain_opens_at_the_peak_of_a_short_or_a_long_trace)
{
    need_command("chromium --version");
    run(0, "bench trace generate binary count=2 -o t.rep; bench explain seglist -f t.rep -o short");
    drive("short/heap.html", "+,+,End");
    assert_jq("[(.[0].status | .[:39]), .[2].payload > .[0].payload, .[3].payload]",
              "[\"Request 7 of 0 to 11: malloc of block 5\",true,0]");
    run(0, "bench trace generate churn count=590000 live=20000 -o t.rep\n"
           "bench explain quickfit -f t.rep -o long --json >account.json\n"
           "test $(jq .ops account.json) -gt 1000000; test $(stat -c %%s long/heap.html) -lt "
           "10000000");
    const char *peak = text_copy(run(0, "jq -j .peak_op account.json"));
    drive("long/heap.html", "ArrowRight,End");
    assert_jq(
        text_format("[(.[0].status | startswith(\"Request %s \")), .[1].payload > 0, .[2].payload]",
                    peak),
        "[true,true,0]");
}
