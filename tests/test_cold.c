/* Cold replays of format 2 traces on production allocators. */
#include "support.h"
#include "util/text.h"

#define MIB "1048576"
#define SPY "bench ./spy.so -f t.trace --check-only"

static void write_trace(const char *lines)
{
    write_file("t.trace", text_format("# bench-trace 2\n%s", lines));
    run(0, "cc -w -g -O0 -fno-builtin -shared -fPIC -pthread $FIXTURES/spy.c -o spy.so");
}

static void record(const char *name)
{
    run(0,
        "cc -w -O1 -fno-builtin -pthread $FIXTURES/lived.c -o p\n"
        "bench record -o t.trace -- ./p %s",
        name);
}

/* The program says what its peak is, under the same allocator. */
static void expect_real_peak(const char *name, const char *allocator)
{
    run(0,
        "bench %s -f t.trace --check-only -o out >/dev/null\n"
        "eval \"$(jq -r '.allocators[0].traces[0].use' out/results.json)\" >real\n"
        "jq -s '.[0].allocators[0].traces[0] + {real: .[1]}' out/results.json real",
        allocator);
    assert_jq("[.method, (.use | split(\" \")[-1]), (.heap_bytes - .real | fabs) < 2 * " MIB "]",
              text_format("[\"cold\",\"%s\",true]", name));
}

TEST(a_pool_of_threads_takes_what_the_program_does)
{
    need_command("/sbin/ldconfig -p | grep -F libtcmalloc_minimal.so.4");
    record("pool");
    expect_real_peak("pool", "glibc");
    assert_jq(".heap_bytes > 5 * .peak_bytes", "true");
    expect_real_peak("pool", "glibc@MALLOC_ARENA_MAX=1");
    expect_real_peak("pool", "tcmalloc");
}

TEST(a_crowd_of_threads_gets_as_many_arenas_as_in_the_program)
{
    record("crowd");
    expect_real_peak("crowd", "glibc");
}

TEST(a_thread_that_has_ended_hands_its_arena_on)
{
    record("relay");
    expect_real_peak("relay", "glibc");
    assert_jq(".heap_bytes < 2 * .peak_bytes", "true");
}

TEST(large_blocks_take_only_what_was_written)
{
    record("sparse");
    expect_real_peak("sparse", "glibc");
    assert_jq(".peak_bytes > 3000 * " MIB " and .util <= 1 and .util > 0.9", "true");
    record("doubling");
    expect_real_peak("doubling", "glibc");
}

TEST(requests_run_on_their_threads_and_on_the_recorded_clock)
{
    write_trace("a 0 705\nt 7\n@ 60000\na 1 705\nt 0\na 2 705\nt 7\n@ 3600000\na 3 705\ne 7\n"
                "t 7\na 4 705\n");
    run(0, SPY);
    assert_stderr_has("A at 0,B at 60000,A at 60000,B at 3600000,C at 3600000,");
}

TEST(memory_has_a_peak_a_mean_an_end_and_a_line)
{
    write_trace(
        "a 0 104857600\nw 0 10485760\n@ 1000\nw 0 41943040\n@ 2000\nf 0\na 1 2097152\n@ 4000\n");
    run(0, SPY " --json");
    assert_jq(
        ".allocators[0] | .startup_bytes as $start | .traces[0] | [.heap_bytes, .mean_rss_bytes, "
        ".end_bytes, .timeline_rss_bytes[50, 150, 399] | (. - $start) / " MIB " * 2 | round / 2]",
        "[40,13.5,2,10,40,2]");
    assert_jq(".allocators[0].traces[0] | [.written_bytes, .timeline_secs[-1], (.peak_rss_bytes_ci "
              "| length)]",
              "[41943040,4,2]");
}

TEST(a_peak_inside_one_realloc_is_seen)
{
    write_trace("a 0 20971520\nr 0 41943040\nw 0 0\n");
    run(0, SPY " --json");
    assert_jq(".allocators[0].traces[0] | [.heap_bytes, .end_bytes | . / " MIB " / 4 | round * 4]",
              "[40,20]");
}

TEST(an_allocator_with_its_own_threads_gets_the_real_pace_or_no_figure)
{
    write_trace("a 0 706\n@ 400\na 1 5000000\n");
    run(0, "start=$EPOCHREALTIME; " SPY " --json >/dev/null\n"
           "echo \"$start $EPOCHREALTIME\" | jq -s '.[1] - .[0] >= 0.8'");
    assert_stdout_has("true");
    write_trace("a 0 706\n@ 90000\na 1 5000000\n");
    run(0, SPY " --json");
    assert_jq(".allocators[0] | [.valid, .traces[0].heap_bytes]", "[true,null]");
    assert_stderr_has("allow that with --timeout 90");
}

static void expect_fault(const char *last_lines, const char *kind, const char *message)
{
    write_trace(text_format("a 0 16\nt 4\na 1 16\nt 9\n%s", last_lines));
    run(1, SPY " --json");
    assert_jq(".allocators[0].traces[0] | [.fault.kind, .fault.op, .fault.line, .fault.thread, "
              ".end_bytes]",
              text_format("[\"%s\",2,6,9,null]", kind));
    assert_stderr_has(message);
}

TEST(a_fault_names_its_request_and_its_thread)
{
    expect_fault("a 2 701\n", "crash",
                 "At request 2 (\"a 2 701\", line 6) in thread 9, malloc crashed");
    expect_fault("a 2 703\nt 4\ne 9\n", "crash", "As thread 9 ended, after request 2");
    expect_fault("a 2 704\n", "overlap", "in thread 9");
    expect_fault("a 2 702\n", "hang", "in thread 9, malloc did not return");
    assert_stderr_has("in malloc at spy.c:");
}

TEST(many_threads_replay)
{
    run(0, "bench trace generate pool threads=200 jobs=400 count=20 -o wide.trace\n"
           "bench trace generate pool threads=2 jobs=2000 count=5 life=1 -o brief.trace\n"
           "bench glibc -t . --check-only --json");
    assert_jq("[.allocators[0].valid, .traces[].threads]", "[true,2001,201]");
}

TEST(the_table_is_in_mib_and_recommends_for_memory)
{
    record("pool");
    run(0, "bench glibc --settings -f t.trace --time 0.001 -o out");
    assert_stdout_has("peak MiB  vs glibc  share  mean MiB");
    assert_stdout_has("warm Kops");
    assert_stdout_has("For memory, use glibc@MALLOC_ARENA_MAX=1: on");
    assert_stdout_has("\n  MALLOC_ARENA_MAX=1 ./p pool\n");
    assert_stdout_has("bench try 'glibc@MALLOC_ARENA_MAX=1' -- ./p pool\n");
    run(0, "bench plot out/results.json -o out; grep -c 'For memory, use' out/report.html\n"
           "grep -c 'Replay of t.trace' out/memory.svg; head -n 2 out/results.csv");
    assert_stdout_has("perf_index,method,mean_rss_bytes,end_bytes\n");
    assert_stdout_has(",cold,");
    run(0, "bench glibc@MALLOC_ARENA_MAX={1,2} -f t.trace --check-only");
    assert_stdout_has("measure plain glibc too");
}

TEST(system_alone_means_the_production_allocators)
{
    write_file("t.rep", "a 0 16\n");
    run(0, "bench --system -f t.rep --check-only --json");
    assert_jq("[.allocators[].origin] | unique", "[\"system\"]");
    run(0, "bench --system --all -f t.rep --check-only --json");
    assert_jq("[.allocators[].origin] | unique", "[\"bundled\",\"system\"]");
}

TEST(lab_allocators_replay_the_requests_alone)
{
    run(0, "bench trace generate pipeline count=3000 -o a.trace; grep '^[af] ' a.trace >b.trace\n"
           "bench seglist glibc -t . --check-only --json");
    assert_jq("[(.allocators[0].traces | .[0].heap_bytes == .[1].heap_bytes), "
              ".allocators[].traces[].method]",
              "[true,null,null,\"cold\",null]");
}

TEST(an_old_recording_of_threads_is_marked_and_gets_no_advice)
{
    run(0, "bench trace convert $SOURCE/traces/programs/git-grep.trace.zst -o t.trace\n"
           "bench glibc glibc@MALLOC_ARENA_MAX=1 -f t.trace --check-only -o out");
    assert_stdout_has("resident, as one thread");
    assert_stdout_has("t.trace had 5 threads, merged into one.");
    assert_stdout_has("record it again");
    assert_output_lacks("use glibc");
    run(0, "cat out/results.json");
    assert_jq("[.allocators[0].traces[0].threads_merged, .traces[0].smallest]", "[true,null]");
}

TEST(the_gate_and_compare_never_mix_the_methods)
{
    run(0, "bench trace generate pool jobs=8 count=3000 -o t.trace\n"
           "bench glibc -f t.trace --check-only -o new; bench gate new/results.json\n"
           "sed -i '/^[te@] /d' t.trace; bench glibc -f t.trace --check-only -o old");
    run(1, "bench gate new/results.json");
    assert_stdout_has("the trace t.trace has changed");
    run(0,
        "jq '.traces[0].hash = \"\"' old/results.json >a.json\n"
        "jq '.traces[0].hash = \"\"' new/results.json >b.json; bench compare a.json b.json --json");
    assert_jq(".allocators[0] | [.util, .traces[0].util_new]", "[null,null]");
}

TEST(the_gate_fails_on_a_higher_peak)
{
    record("pool");
    run(0, "MALLOC_ARENA_MAX=1 bench glibc -f t.trace --check-only -o good; bench gate "
           "good/results.json");
    run(1, "MALLOC_ARENA_MAX=8 bench gate good/results.json");
    assert_stdout_has("times the peak memory on t.trace");
}

TEST(explain_shows_live_against_resident_by_time_and_thread)
{
    record("pool");
    run(0, "bench explain glibc -f t.trace -o out; xmllint --noout out/resident.svg");
    assert_stdout_has("live MiB  resident MiB");
    assert_stdout_has("Try fewer arenas");
    run(0, "bench explain glibc -f t.trace --json");
    assert_jq("[.threads[:6][] | .most_live_bytes, .added_bytes | . / 1e6 | round] | unique",
              "[8]");
    assert_jq("[([.timeline[].live_bytes] | max) == .most_live_bytes, .timeline[-1].op == .ops, "
              "([.timeline[].rss_bytes] | max) == .peak_rss_bytes]",
              "[true,true,true]");
    run(0, "bench explain glibc@MALLOC_ARENA_MAX=1 -f t.trace");
    assert_output_lacks("Try fewer arenas");
    write_trace("t 3\na 0 701\n");
    run(1, "bench explain ./spy.so -f t.trace");
    assert_stderr_has("in thread 3");
}
