/* Every way for an allocator to go wrong is caught, named and pinned to its request. */
#include "support.h"
#include "util/text.h"

static void expect_fault(const char *bug, const char *options, const char *kind_op_line)
{
    write_file("t.rep", TRIGGER_TRACE);
    write_file("quiet.rep", "a 0 8\n");
    write_buggy("bad.c", bug);
    run(1, "bench bad.c seglist -f t.rep -f quiet.rep --json --time 0.001 %s", options);
    assert_jq(".allocators[0].traces[0].fault | [.kind, .op, .line]", kind_op_line);
    assert_jq(".allocators[0] | [.valid, .util, .kops, .perf_index, .traces[0].util]",
              "[false,null,null,null,null]");
    assert_jq(".allocators[1] | .valid and .perf_index.total > 0", "true");
}

static void expect_every_kind(const char *bits)
{
    static const char *const cases[][2] = {
        {"INIT", "[\"init\",null,null]"},
        {"RETURN_NULL", "[\"null\",3,4]"},
        {"MISALIGNED", "[\"misaligned\",3,4]"},
        {"OUTSIDE", "[\"outside-heap\",3,4]"},
        {"FOREIGN", "[\"foreign-memory\",3,4]"},
        {"FOREIGN_MMAP", "[\"foreign-memory\",3,4]"},
        {"OVERLAP", "[\"overlap\",3,4]"},
        {"ENCLOSING", "[\"overlap\",3,4]"},
        {"GROWS_OVER", "[\"overlap\",4,5]"},
        {"CORRUPT", "[\"corrupt\",3,4]"},
        {"CORRUPT_LEFTOVER", "[\"corrupt\",3,4]"},
        {"REALLOC_DATA", "[\"realloc-data\",4,5]"},
        {"REALLOC_REPEATS", "[\"realloc-data\",4,5]"},
        {"NOT_ZEROED", "[\"not-zeroed\",5,6]"},
        {"HEAP_CHECK", "[\"heap-check\",3,4]"},
        {"CRASH", "[\"crash\",3,4]"},
        {"RECURSION", "[\"crash\",3,4]"},
        {"ABORT", "[\"crash\",3,4]"},
        {"EXIT", "[\"exit\",3,4]"},
        {"HANG", "[\"hang\",3,4]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        expect_fault(cases[i][0], text_format("--heap-check --bits %s", bits), cases[i][1]);
        assert_jq(".allocators[0].traces[1].valid", i == 0 ? "false" : "true");
        if (g_strv_contains((const char *[]){"CRASH", "HANG", "FOREIGN", NULL}, cases[i][0]))
            run(0,
                "test $(bench bad.c -f t.rep --json --bits %s --check-only | jq -r "
                "'.allocators[0].traces[0].fault.source') = buggy.c:$(grep -in '/\\* %s \\*/' "
                "$FIXTURES/buggy.c | cut -d: -f1)",
                bits, cases[i][0]);
    }
}

TEST(every_kind_is_caught_at_64_bit) { expect_every_kind("64"); }

TEST(every_kind_is_caught_at_32_bit)
{
    need_32_bit();
    expect_every_kind("32");
}

TEST(a_sound_allocator_has_no_fault)
{
    write_file("t.rep", TRIGGER_TRACE);
    write_buggy("good.c", "NONE");
    run(0, "bench good.c -f t.rep -f $FIXTURES/traces/high-id-realloc.rep --heap-check --json");
    assert_jq("[.allocators[0].traces[] | .fault]", "[null,null]");
}

TEST(an_init_that_keeps_old_state_fails_the_second_pass)
{
    expect_fault("STALE", "", "[\"outside-heap\",3,4]");
    assert_stderr_has("does mm_init reset every static variable");
    assert_stderr_has("--gdb 3:2");
}

TEST(a_fault_while_timing_removes_the_score) { expect_fault("WEARS_OUT", "", "[\"null\",3,4]"); }

TEST(a_slow_allocator_times_out)
{
    write_buggy("slow.c", "CRAWL");
    run(1, "bench trace generate binary -o t.rep; bench slow.c seglist -f t.rep --timeout 0.3 "
           "--bits 64 --json");
    assert_jq("[.allocators[].traces[0].fault.kind]", "[\"timeout\",null]");
}

TEST(the_message_names_both_blocks_and_its_command_repeats_the_fault)
{
    expect_fault("OVERLAP", "", "[\"overlap\",3,4]");
    assert_stderr_has(
        "At request 3 (\"a 3 777\", line 4), mm_malloc returned heap+208, and that block "
        "overlaps live block 2 (8 bytes at heap+208, allocated at line 3).");
    run(1,
        "eval \"$(bench bad.c -f t.rep --json | jq -r .allocators[0].traces[0].fault.reproduce)\"");
    assert_stdout_has("bad on t.rep: overlap");
}

TEST(the_gdb_command_stops_in_the_failing_request)
{
    need_command("gdb -batch -ex run --args true | grep 'exited normally'");
    expect_fault("CRASH", "", "[\"crash\",3,4]");
    run(0, "command=$(bench bad.c -f t.rep --json | jq -r .allocators[0].traces[0].fault.debug) || "
           "true\n"
           "echo 'print size' | eval \"$command\"");
    assert_stdout_has("$1 = 777");
}

TEST(a_full_heap_names_the_option)
{
    write_buggy("bump.c", "NONE");
    run(1, "bench bump.c -f $SOURCE/traces/lab/realloc-bal.rep --bits 64");
    assert_stdout_has("a limit of 20 MiB (--heap-limit changes it)");
    run(0, "bench bump.c -f $SOURCE/traces/lab/realloc2-bal.rep --heap-limit 100M --check-only");
}

TEST(the_heap_limit_holds_only_for_course_traces_that_fit_it)
{
    write_buggy("bump.c", "NONE");
    write_file("own.trace", "a 0 15000000\nf 0\na 0 15000000\n");
    write_file("big.rep", "1 1 1 1\na 0 50000000\n");
    run(0, "bench bump.c -f own.trace -f big.rep --check-only");
}

TEST(huge_blocks_are_checked_without_using_their_memory)
{
    write_file("t.rep", "a 0 2000000000\na 1 2000000000\nf 0\na 2 100\nf 1\n");
    run(0, "bench seglist -f t.rep --json --time 0.001");
    assert_jq(".allocators[0].traces[0].peak_bytes", "4000000000");
}

TEST(no_worker_outlives_a_killed_bench)
{
    write_file("t.rep", TRIGGER_TRACE);
    write_buggy("bad.c", "HANG");
    run(0, "bench bad.c -f t.rep & parent=$!\n"
           "until worker=$(pgrep -P $parent worker64); do kill -0 $parent; sleep 0.01; done; sleep "
           "0.1\n"
           "kill -KILL $parent\n"
           "for _ in $(seq 200); do grep -qs '^State:.[^Z]' /proc/$worker/status || exit 0; "
           "sleep 0.01; done; kill -KILL $worker; exit 1");
}

TEST(the_highest_break_is_scored)
{
    write_file("mm.c",
               "#include \"memlib.h\"\nstatic int live;\nint mm_init(void) { return live = 0; }\n"
               "void *mm_malloc(size_t n) { live++; return mem_sbrk(4000); }\n"
               "void mm_free(void *p) { if (!--live) { mem_reset_brk(); mem_sbrk(200); } }\n");
    write_file("t.rep", "a 0 100\na 1 100\nf 0\nf 1\n");
    run(0, "bench mm.c -f t.rep --check-only --json");
    assert_jq(".allocators[0].traces[0].heap_bytes", "8000");
}

static void run_shirker(int status, const char *trick)
{
    write_file("mm.c", text_format("#define TRICK %s\n#include \"%s/tests/fixtures/shirker.c\"\n",
                                   trick, SOURCE_DIR));
    run(status, "(echo a 0 64; seq 300 | sed 's/.*/a & 64\\nf &/') >t.rep; bench mm.c -f t.rep "
                "--bits 64 --json");
}

TEST(timed_passes_are_held_to_the_checked_ones)
{
    run_shirker(1, "SAME_BLOCK");
    assert_jq(".allocators[0].traces[0].fault | [.kind, .op]", "[\"overlap\",1]");
    assert_stderr_has("This one was timed");
    const char *const tricks[] = {"NO_DELAY", "NO_REUSE"};
    for (size_t i = 0; i < G_N_ELEMENTS(tricks); i++) {
        run_shirker(0, tricks[i]);
        assert_jq(".allocators[0] | [.traces[0].timed_in_check, .kops < 600]", "[true,true]");
    }
}

TEST(an_allocator_that_places_blocks_at_random_is_timed_as_usual)
{
    write_file("mm.c",
               "#include \"memlib.h\"\n#include <stdlib.h>\nint mm_init(void) { return 0; }\n"
               "void *mm_malloc(size_t n) { return mem_sbrk(64 + rand() % 2 * 8); }\nvoid "
               "mm_free(void *p) {}\n");
    run(0, "seq -f 'a %%g 64' 3000 >t.rep; bench mm.c -f t.rep --json");
    assert_jq(".allocators[0] | [.valid, .traces[0].timed_in_check]", "[true,false]");
}
