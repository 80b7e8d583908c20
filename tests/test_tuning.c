/* Sweeps of a constant, counted work, and explain's ranking and hot spots. */
#include "support.h"
#include "util/text.h"

#define ONE_BLOCK "echo 'a 0 8' >t.rep; "
#define HEAPS "[.allocators[].traces[0].heap_bytes]"
#define CHURN                                                                                      \
    "cp $FIXTURES/tagged.c mm.c; bench trace generate churn count=2000 live=200 max=3000 -o "      \
    "t.rep; "

/* Its heap is STEP bytes after one request. */
static void write_stepper(const char *path, const char *definition)
{
    write_file(path, text_format("%s\n#include \"memlib.h\"\n"
                                 "int mm_init(void) { return 0; }\nvoid mm_free(void *p) {}\n"
                                 "void *mm_malloc(size_t n) { return mem_sbrk(2 * STEP / 2); }\n",
                                 definition));
}

TEST(a_constant_is_set_however_it_is_defined)
{
    static const char *const definitions[] = {
        "#define STEP 8",
        "\xef\xbb\xbf#define STEP 8\r",
        "  #  define\tSTEP (1 << \\\n 3) /* eight\n bytes */",
        "// #define STEP 4\n#ifndef STEP\n#define STEP 8 // bytes\n#endif",
        "static const unsigned long STEP = (1 << 3);",
        "enum { FIRST,\n STEP = 8, /* } */ LAST };",
        "#include \"inner/step.h\"",
        "#ifndef STEP\n#error no step\n#endif",
    };
    write_file("inner/step.h", "#include \"../deep.h\"\n");
    write_file("deep.h", "#define STEP 8\n");
    for (size_t i = 0; i < G_N_ELEMENTS(definitions); i++) {
        write_stepper("mm.c", definitions[i]);
        run(0, ONE_BLOCK "bench mm.c@STEP={64,8+8} -f t.rep --check-only --json");
        assert_jq(HEAPS, "[64,16]");
    }
    assert_jq("[.allocators[0] | .name, .settings]", "[\"work@STEP=64\",{\"STEP\":\"64\"}]");
    run(0, "grep -x '#define STEP 8' deep.h");
}

TEST(a_setting_reaches_a_labs_helper_and_overrides_its_flags)
{
    write_stepper("lab/mm.c", "#include \"list.h\"\n#define STEP (list_step() + EXTRA)");
    write_file("lab/list.h", "#define UNIT 8\nint list_step(void);\n");
    write_file("lab/list.c", "#include \"list.h\"\nint list_step(void) { return UNIT; }\n");
    write_file("lab/course.ini", "flags = -O2 -DEXTRA=16\n");
    run(0, ONE_BLOCK
        "bench lab{,@UNIT=64,@EXTRA=32,@UNIT=64@EXTRA=0} -f t.rep --check-only --json -o out");
    assert_jq(HEAPS, "[24,80,40,64]");
    run(0, "bench gate out/results.json");
}

TEST(lines_keep_their_numbers_and_files_under_a_setting)
{
    write_file("mm.c", "#define AT \\\n\\\n 0\n#include <stddef.h>\nint mm_init(void) { return 0; "
                       "}\nvoid mm_free(void *p) {}\n"
                       "void *mm_malloc(size_t n) { return *(void *volatile *)AT; }\n");
    run(1, ONE_BLOCK "bench mm.c@AT=8 -f t.rep --bits 64");
    assert_stdout_has("in mm_malloc at mm.c:7");
    assert_stdout_has("Reproduce:    bench 'mm.c@AT=8' -f");
    run(1, "bench mm.c@AT=nothing -f t.rep --bits 64");
    assert_stdout_has("\n  mm.c:7:");
    assert_output_lacks("mirrors");
}

TEST(a_setting_that_would_do_nothing_is_refused)
{
    write_stepper("mm.c", "#define STEP 8\n#define IDLE 1 /* IDLE */\n#define TWICE(x) x\nint "
                          "rover = TWICE(0), *at = &rover;");
    assert_refused("bench mm.c@STEPS=8", "never uses STEPS; the nearest of its constants: STEP\n");
    assert_refused("bench mm.c@IDLE=8", "never uses IDLE");
    assert_refused("bench mm.c@rover=8", "cannot be set");
    assert_refused("bench mm.c@TWICE=8", "cannot be set");
    assert_refused("bench mm.c@STEP=", "needs a value");
    assert_refused("cc -w -shared -fPIC -I$SOURCE/include mm.c -o mm.so; bench mm.so@STEP=8",
                   "name its source");
}

TEST(a_sweep_ends_with_its_best_and_is_drawn)
{
    write_stepper("mm.c", "#define STEP 80");
    run(0, ONE_BLOCK "bench mm.c{,@STEP={32,8,16}} -f t.rep --check-only -o out | tail -n 3");
    assert_stdout_has("Best: work@STEP=8, with a utilization of 100.00%.\n"
                      "  That is 50 points above work@STEP=16, and 90 points above the worst.\n"
                      "  The lead is beyond noise");
    run(0, "bench plot out/results.json -o out; grep -c 'Sweep of STEP' out/sweep.svg; cut -f 1,2 "
           "out/sweep.values.dat");
    assert_stdout_has("0\t10\n1\t100\n2\t50\n3\t25\n");
    run(0, "bench implicit{,@FIT=FIT_NEXT,-next} -f $SOURCE/traces/lab/random-bal.rep --check-only "
           "--json");
    assert_jq(HEAPS " | [.[0] == .[1], .[1] == .[2]]", "[false,true]");
}

TEST(a_constant_stays_out_of_a_programs_environment)
{
    run(0,
        "bench try quickfit@RUN_MAX_PAGES=4 --runs 1 --json -- sh -c 'test -z \"$RUN_MAX_PAGES\"'");
    assert_jq(".allocators[1] | [.valid, .adapter, (.use | test(\" RUN_MAX\"))]",
              "[true,\"real memory, a lock\",false]");
}

TEST(work_is_the_same_in_every_run_and_counts_copies_apart)
{
    run(0, CHURN "for i in $(seq 12); do bench mm.c seglist -l -f t.rep --work --check-only --json "
                 "| jq -c '[.allocators[].work]'; done | uniq | jq -s .");
    assert_jq("[length, (.[0] | map(. > 2000))]", "[1,[true,true,false]]");
    run(0, "printf 'a 0 1000\\nr 0 5000\\n' >t.rep; bench mm.c -f t.rep --work --check-only --csv");
    assert_stdout_has(",work,copied_bytes\n");
    assert_stdout_has(",1000\n");
}

/* A loop of so many turns in each malloc. */
static void slow_down(int turns)
{
    run(0, "sed '/room/s/;/; for (volatile int i = 0; i < %d; i++);/' $FIXTURES/tagged.c >mm.c",
        turns);
}

TEST(the_gate_fails_on_more_work_if_the_compiler_is_the_same)
{
    run(0, CHURN);
    slow_down(100);
    run(0, "bench mm.c -f t.rep --work --check-only -o good; sed -i s/rest/leftover/g mm.c; bench "
           "gate good/results.json");
    assert_stdout_has("same");
    slow_down(101);
    run(0, "bench gate good/results.json");
    slow_down(105);
    run(1, "bench gate good/results.json");
    assert_stdout_has("more work (the limit is 2%)");
    run(0, "bench compare $FIXTURES/tagged.c mm.c -f t.rep --work --check-only --json");
    assert_jq(".allocators[0].overall | .work_new > 2 * .work_old", "true");
    run(0, "sed -i '/work_build/s/-O2/-O1/' good/results.json; bench gate good/results.json");
    assert_stdout_has("is not compared, since the compiler or its flags differ");
}

TEST(explain_names_the_hot_loop_and_its_turns)
{
    run(0, CHURN);
    slow_down(411);
    const char *line = text_copy(run(0, "grep -n room mm.c | cut -d: -f1 | tr -d '\\n'"));
    run(0, "bench trace generate binary count=50 -o t.rep; bench explain mm.c -f t.rep --json");
    assert_jq(".work.functions[0] | [.function, .source, .request, .turns]",
              text_format("[\"mm_malloc\",\"mm.c:%s\",\"malloc\",412]", line));
    const char *steps = text_copy(
        run(0, "bench mm.c -f t.rep --work --check-only --json | jq -j .allocators[0].work"));
    run(0, "bench explain mm.c -f t.rep --json");
    assert_jq(".work.steps", steps);
}

TEST(explain_ranks_traces_by_the_points_that_they_lose)
{
    run(0, "bench seglist --json | jq .allocators[0].perf_index.util >points; bench explain "
           "seglist --json >account.json\n"
           "jq -s . account.json points");
    assert_jq("[.[0].trace, (.[0].ranking | length)]", "[\"realloc-bal.rep\",11]");
    assert_jq("([.[0].ranking[].util_points] | add) + .[1] | . * 1000 | round", "60000");
}

TEST(explain_takes_a_run_that_fills_the_heap)
{
    run(1, "bench explain $SOURCE/include/skeleton.c -f $SOURCE/traces/lab/coalescing-bal.rep "
           "--json -o out");
    assert_jq("[.filled.kind, .ops == .filled.op, .largest_loss, .heap_bytes > 20000000]",
              "[\"null\",true,\"later-growth\",true]");
    run(0, "test -s out/heap.html");
}
