/* Trace format 2: threads, time and written bytes, as they are recorded, read and generated. */
#include "support.h"
#include "util/text.h"

#define SAMPLE                                                                                     \
    "# bench-trace 2\np command ./app '#1'\np peak_rss_bytes 9000\na 5 1000\na 6 50\nt 3\n@ 20\n"  \
    "w 5 100\nf 6\nw 5 300\ne 3\nt 0\nr 5 4000\nw 5 0\nf 5\n@ 1500\n"

static void record_and_describe(const char *name, int status)
{
    run(0, "cc -w -O1 -fno-builtin -pthread $FIXTURES/lived.c -o p");
    run(status, "bench record -o t.trace -- ./p %s >said || exit $?", name);
    assert_output_lacks(g_str_equal(name, "own") ? "cut short" : "accounts for little");
    run(0, "bench trace info t.trace --json | jq -s '.[0] + {said: .[1]}' - said");
}

static void expect_written_mib(const char *name, int status, const char *mib)
{
    record_and_describe(name, status);
    assert_jq(".written_peak_bytes / 1048576 | round", mib);
}

TEST(threads_and_blocks_that_die_in_another_are_recorded)
{
    record_and_describe("handover", 0);
    assert_jq("[.format, .threads, (.foreign_share * 100 | round)]", "[2,2,25]");
    record_and_describe("relay", 0);
    assert_string_equal(run(0, "grep '^e ' t.trace | paste -sd,"), "e 1,e 2,e 3,e 4,e 5,e 6\n");
}

TEST(time_is_recorded)
{
    record_and_describe("nap", 0);
    assert_jq(".duration_secs >= 0.3", "true");
    run(0, "awk '$1 == \"@\" { now = $2 } /^a . 2$/ { print now }' t.trace");
    assert_jq(". >= 299", "true");
}

TEST(written_bytes_are_counted_however_the_program_ends)
{
    expect_written_mib("sparse", 0, "15");
    expect_written_mib("quit", 0, "15");
    expect_written_mib("killed", 137, "15");
}

TEST(pages_that_were_only_read_or_are_left_over_are_not_written)
{
    expect_written_mib("scan", 0, "4");
    record_and_describe("reuse", 0);
    run(0, "awk '$1 == \"w\" { last = $3 } END { print last }' t.trace");
    assert_jq(". - 100000 | fabs < 4096", "true");
}

TEST(recording_loses_nothing_that_a_realloc_must_keep)
{
    need_command("test -z \"$(LD_PRELOAD=libjemalloc.so.2 env true 2>&1)\"");
    record_and_describe("slack", 0);
    run(0, "cc -w -fno-builtin $FIXTURES/lived.c -Wl,--no-as-needed -l:libjemalloc.so.2 -o q\n"
           "bench record -o u.trace -- ./q slack");
}

TEST(the_programs_own_figures_are_stored)
{
    record_and_describe("pool", 0);
    assert_jq("[(.program.peak_rss_bytes / .said - 1 | fabs < 0.03), .program.cpu_ms > 0, "
              ".program.command]",
              "[true,true,\"./p pool\"]");
    run(0, "bench record -o t.trace -- ./p own; bench glibc -f t.trace --check-only");
    assert_stderr_has("so its trace accounts for little of its memory");
    assert_stdout_has("t.trace accounts for only");
}

TEST(a_trace_of_format_2_is_described)
{
    write_file("t.trace", SAMPLE);
    run(0, "bench trace info t.trace --json");
    assert_jq("[.ops, .threads, .foreign_share, .duration_secs, .peak_bytes, .written_peak_bytes, "
              ".program.command]",
              "[5,2,0.5,1.5,4000,300,\"./app '#1'\"]");
    run(0, "bench trace info t.trace");
    assert_stdout_has("Threads: 2. Blocks that die in another thread: 50.0%\nDuration: 1.500 s");
}

TEST(spelling_and_converting_keep_a_traces_hash)
{
    write_file("a.trace", SAMPLE);
    run(0,
        "bench trace convert a.trace -o b.trace.zst\n"
        "{ printf '\\xef\\xbb\\xbf\\n'; tr 'a-z ' 'A-Z\\t' <a.trace | sed 's/$/ \\r\\n/'; } "
        ">c.trace\n"
        "sed 's/@ 20/@ 21/' a.trace >d.trace; grep '^[afr] ' a.trace >e.trace\n"
        "{ echo '# bench-trace 2'; cat e.trace; } >f.trace; bench glibc -t . --check-only --json");
    assert_jq("[.traces[].hash] as $all | [$all[] as $hash | $all | index($hash)]",
              "[0,0,0,3,4,4]");
    assert_jq("[.traces[] | .format, .program.peak_rss_bytes][:4]", "[2,9000,2,9000]");
    run(0, "bench trace convert a.trace -o a.rep");
    assert_stderr_has("threads, times and written sizes are left out");
}

TEST(bad_lines_of_format_2_are_refused_with_their_place)
{
    static const char *const cases[][2] = {
        {"e 4", "t.trace:3: thread 4 is not running"},
        {"e 0\nf 1", "t.trace:4: thread 0 has ended"},
        {"@ 5\n@ 4", "t.trace:4: the time was 5 ms already"},
        {"@ 1.5", "t.trace:3: the time is \"1.5\""},
        {"@ 99999999999999", "t.trace:3: the time is above a year"},
        {"w 2 1", "t.trace:3: block 2 is not live"},
        {"w 1 9", "t.trace:3: block 1 has only 8 bytes"},
        {"t", "t.trace:3: the id is missing"},
        {"p cpu_ms x", "t.trace:3: the figure is \"x\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_file("t.trace", text_format("# bench-trace 2\na 1 8\n%s\n", cases[i][0]));
        assert_refused("bench trace info t.trace", cases[i][1]);
    }
    run(0, "{ echo '# bench-trace 2'; seq -f 't %%g' 20000; } >t.trace; printf 'a 0 1\\nt 1\\n' "
           ">u.trace");
    assert_refused("bench trace info t.trace", "t.trace:20001: at most 20,000 threads");
    assert_refused("bench trace info u.trace", "u.trace:2: \"t\" is not a request of format 1");
}

TEST(the_generator_makes_pools_and_pipelines)
{
    run(0,
        "bench trace generate pipeline producers=3 consumers=2 count=50000 queue=700 -o t.trace\n"
        "bench trace info t.trace --json");
    assert_jq("[.ops, .threads, .foreign_share, .peak_blocks, .end_blocks]", "[100000,6,1,700,0]");
    run(0, "bench trace generate pool threads=3 jobs=12 life=2 -o t.trace; bench trace info "
           "t.trace --json");
    assert_jq("[.threads, .foreign_share < 0.01, .duration_secs > 0, .end_blocks]",
              "[7,true,true,0]");
}

TEST(the_threaded_suite_has_real_threads)
{
    run(0, "for t in $SOURCE/traces/threaded/*.zst; do bench trace info $t --json; done | jq -s .");
    assert_jq("[length, all(.threads > 2 and .program.peak_rss_bytes > 0)]", "[5,true]");
}
