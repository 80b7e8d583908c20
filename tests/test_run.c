/* A plain run: its figures, its forms and its refusals. */
#include "support.h"
#include "util/text.h"

#define SMALL "-f $SOURCE/traces/lab/random-bal.rep -f $FIXTURES/traces/windows.rep --time 0.001"

static void expect_published_heaps(const char *bits)
{
    need_lab_traces();
    run(0,
        "names=$(head -n 1 $FIXTURES/heap-bytes.tsv | cut -f 3-)\n"
        "bench $names -t \"$BENCH_LAB_TRACES\" --bits %s --check-only --json | jq -r '.allocators "
        "| "
        "[[\"trace\", (.[0].traces[].name)], [\"peak_bytes\", (.[0].traces[].peak_bytes)], "
        "(.[] | [.name, .traces[].heap_bytes])] | transpose[] | @tsv' | diff - "
        "$FIXTURES/heap-bytes.tsv",
        bits);
    assert_stderr_has("left out: short1-bal.rep, short2-bal.rep");
}

TEST(heap_sizes_are_the_published_ones) { expect_published_heaps("64"); }

TEST(heap_sizes_are_the_same_at_32_bit)
{
    need_32_bit();
    expect_published_heaps("32");
}

TEST(seglist_realloc_scores_98)
{
    need_lab_traces();
    run(0, "bench seglist_realloc -t \"$BENCH_LAB_TRACES\"");
    assert_stdout_has("57.7 + 40.0 = 98/100");
}

TEST(the_lab_suite_is_within_two_points_of_the_labs_traces)
{
    run(0, "bench implicit explicit seglist seglist_realloc --check-only --json");
    assert_jq("[[.allocators[].util], [0.7405, 0.7062, 0.7621, 0.9623]] | transpose | "
              "map(.[0] - .[1] | fabs < 0.02)",
              "[true,true,true,true]");
    assert_jq("[.suite, (.traces | length), .allocators[0].kops, .allocators[0].perf_index]",
              "[\"lab\",11,null,null]");
}

TEST(totals_follow_from_the_rows)
{
    run(0, "bench seglist --json " SMALL);
    assert_jq("def near(a; b): (a / b - 1 | fabs) < 1e-9; .allocators[0] | ["
              "near(.util; [.traces[] | .peak_bytes / .heap_bytes] | add / length),"
              "near(.kops; ([.traces[].ops] | add) / ([.traces[].secs] | add) / 1000),"
              "near(.perf_index.total; 60 * .util + 40 * ([1, .kops / 600] | min)),"
              ".kops_ci[0] <= .kops and .kops <= .kops_ci[1],"
              "(.traces | all(.samples | length >= 3))] | all",
              "true");
}

TEST(a_tiny_trace_claims_no_precision)
{
    run(0, "bench seglist -f <(echo a 0 1) --json");
    assert_jq(".allocators[0] | .kops_ci[1] / .kops >= 1 + 24e-9 / .traces[0].secs", "true");
}

TEST(csv_and_json_agree)
{
    write_buggy("bad.c", "INIT");
    run(1, "bench explicit glibc bad.c -o out --csv " SMALL " >stdout.csv");
    run(0, "cmp stdout.csv out/results.csv; head -n 1 stdout.csv\n"
           "jq -c '.allocators[] as $a | $a.traces[] | [$a.name, .name, $a.bits, .valid, .ops, "
           ".peak_bytes,"
           ".heap_bytes, .util, $a.util_basis, .secs, .kops, .fault.kind, $a.util, $a.kops,"
           "$a.perf_index.total]' out/results.json | diff - <(tail -n +2 stdout.csv | jq -cR "
           "'split(\",\") | map(if . == \"\" then null else . as $text | try fromjson catch $text "
           "end)')");
    assert_stdout_has(
        "allocator,trace,bits,valid,ops,peak_bytes,heap_bytes,util,util_basis,secs,kops,"
        "fault_kind,mean_util,total_kops,perf_index\n");
}

TEST(the_table_is_ranked_and_verbose_adds_each_trace)
{
    run(0, "bench explicit seglist_realloc -v --check-only -f $SOURCE/traces/lab/binary-bal.rep");
    assert_stdout_has("Traces: binary-bal.rep (12,000 requests). Scoring: csapp.");
    assert_stdout_has("binary-bal.rep    12,000   1,152,000   2,097,176  54.9%");
    assert_stdout_has("1  seglist_realloc    64  94.7%");
    assert_stdout_has("2  explicit           64  54.9%");
}

TEST(progress_shows_on_a_terminal_only)
{
    run(0, "bench seglist " SMALL);
    assert_output_lacks("checking");
    need_command("script -qec true /dev/null");
    run(0, "script -qec 'bench seglist " SMALL "' /dev/null");
    assert_stdout_has("checking 2/2");
}

TEST(a_prebuilt_library_runs)
{
    write_buggy("mine.c", "NONE");
    run(0, "cc -shared -fPIC -I$SOURCE/include mine.c -o mine.so\n"
           "bench mine.so mine.c -f $FIXTURES/traces/windows.rep --check-only --json");
    assert_jq("[.allocators[] | [.name, .origin, .traces[0].heap_bytes]]",
              "[[\"mine\",\"library\",1328],[\"mine#2\",\"source\",1328]]");
}

TEST(bad_usage_gets_a_cause_and_a_remedy)
{
    write_file("empty.c", "int mm_init(void) { return 0; }\n");
    assert_refused("cc -shared -fPIC empty.c -o empty.so; bench empty.so",
                   "empty.so does not export mm_malloc; export mm_init");
    assert_refused("bench seglst", "seglst is no allocator's name and no file; check the path");
    assert_refused("bench $SOURCE/README.md", "is not an allocator; name a .c file");
    assert_refused("bench -o /proc/out", "cannot write to /proc/out");
    assert_refused("bench -o empty.c", "cannot write to empty.c");
    assert_refused("bench --suite none", "there is no suite called none");
    assert_refused("bench --scoring none", "there is no scoring called none");
    assert_refused("bench --bits 16", "--bits 16: give 32 or 64");
    assert_refused("bench --time fast", "--time fast: give a number");
    assert_refused("bench --heap-limit 1X", "--heap-limit 1X: give a size");
    assert_refused("bench --json --csv", "choose --json or --csv");
    assert_refused("bench seglist --check-only --json >/dev/full", "cannot write the output");
    run(2, "bench --no-such-option");
}

TEST(list_and_help_show_what_there_is)
{
    run(0, "bench list; bench --help; bench trace generate --help");
    const char *const wanted[] = {"seglist_realloc",     "11 traces", "cmu2020",
                                  "libc.so.6",           "Examples:", "  gate ",
                                  "count=4799 start=512"};
    for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++)
        assert_stdout_has(wanted[i]);
}

TEST(latency_and_touch_are_measured_on_request)
{
    run(0, "bench seglist glibc --latency --touch --json " SMALL);
    assert_jq(".allocators[1].latency | map([.request, .count])",
              "[[\"malloc\",2402],[\"free\",2402],[\"realloc\",1]]");
    assert_jq(
        "[.settings.touch, (.allocators[].latency[] | 0 < .median_ns and .median_ns <= .p99_ns "
        "and .p99_ns <= .worst_ns)] | all",
        "true");
}

TEST(rows_are_in_the_order_of_their_ranks)
{
    run(0, "bench --all -f $SOURCE/traces/lab/random-bal.rep --check-only | awk '/^ *[0-9]+  "
           "/{print $1}' | cmp - <(seq 17)");
}

TEST(a_worker_that_times_several_traces_starts_afresh_on_each)
{
    /* It takes its first heap for zeroed, and counts on statics that mm_init leaves alone. */
    write_file("mm.c", "#include \"memlib.h\"\nstatic size_t only_size;\nvoid mm_free(void *p) {}\n"
                       "int mm_init(void) { long *mark = mem_sbrk(16); if (!only_size && *mark) "
                       "unlink(\"clean\"); *mark = 1; return 0; }\n"
                       "void *mm_malloc(size_t n) { if (only_size && n != only_size) "
                       "unlink(\"clean\"); return mem_sbrk(only_size = n); }\n");
    run(0, "for n in 8 16 24; do echo a 0 $n >$n.rep; done; touch clean; bench mm.c -t . --bits "
           "64; test -e clean");
}
