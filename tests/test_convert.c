/* Importing, exporting and describing traces. */
#include "support.h"
#include "trace/write.h"
#include "util/random.h"
#include "util/text.h"
#include <inttypes.h>

static void expect_requests(const char *arguments, const char *requests)
{
    assert_string_equal(run(0, "bench trace convert %s | grep -v '^#' | paste -sd,", arguments),
                        text_format("%s\n", requests));
}

static void expect_import(const char *log, const char *requests)
{
    write_file("log", log);
    expect_requests("log", requests);
}

static void expect_refusal(const char *log, const char *cause)
{
    write_file("log", log);
    assert_refused("bench trace convert log -o out.rep", cause);
    run(0, "test ! -e out.rep");
}

TEST(a_valgrind_log_is_imported)
{
    expect_requests("$FIXTURES/logs/valgrind.log",
                    "a 0 72704,a 1 10,r 1 100,r 2 5,r 2 0,c 2 12,a 3 0,m 4 64 10,m 5 32 7,"
                    "m 6 128 128,m 7 4096 3,a 8 4,f 8,a 8 7,f 8,m 8 64 128,f 8,m 8 64 256,f 8,"
                    "a 8 4,f 8,m 8 64 128,f 8,r 8 6,a 9 0,f 1");
    assert_stderr_has("lines of other processes that are left out: 3");
    assert_output_lacks("no result");
}

TEST(valgrind_calls_are_found_among_other_output)
{
    expect_import("hello\nworking...--00:00:00:00.324 7-- malloc(1) = 0x10\r\n--7-- free(0x10)",
                  "a 0 1,f 0");
    expect_import("--7-- malloc(1)malloc(2) = 0x20\n--7--  = 0x10\n--7-- free(0x10)\n",
                  "a 0 2,a 1 1,f 1");
    expect_import("--7-- malloc(1) = 0x10\n--7-- free_sized(0x10)\n--7-- malloc(2", "a 0 1,f 0");
    assert_stderr_has("the last line, 3, is cut short");
}

TEST(an_mtrace_log_is_imported)
{
    expect_requests("$FIXTURES/logs/mtrace.log",
                    "a 0 10,r 0 100,a 1 5,f 1,a 1 12,a 2 0,a 3 10,a 4 7,a 5 128,a 6 3,a 7 4,f 7,"
                    "a 7 7,f 7,a 7 128,f 7,a 7 256,f 7,a 7 4,f 7,a 7 128,f 7,a 7 6,a 8 0,f 0");
    assert_stderr_has("mtrace shows calloc, aligned allocation and realloc of NULL as malloc");
    expect_requests("--from mtrace <(echo '+ 0x10 0x20')", "a 0 32");
}

TEST(gaps_in_a_log_are_mended_and_counted)
{
    expect_import("= Start\n- 0x90\n< 0x80\n> 0x10 0x1\n+ 0x10 0x2\n= End\n", "r 0 1,f 0,a 1 2");
    assert_stderr_has("blocks from before the start: 2");
    assert_stderr_has("an address was handed out again: 1");
}

TEST(bad_logs_are_refused_with_line_and_remedy)
{
    expect_refusal("= Start\n+ 0x10 0x1\n@ p + 0x2@ p\n- 0x10\n",
                   "log:3: this is not a whole line");
    expect_refusal("= Start\n+ 0x10 0x1\n= Start\n- 0x10\n", "log:3: a second log starts here");
    expect_refusal("= Start\n< 0x10\n- 0x10\n= End\n", "log:3: a realloc needs");
    expect_refusal("= Start\n+ 0x10 0xffffffffffffffff\n", "log:2: no block is 2^60 bytes");
    expect_refusal("= Start\n= End\n", "there are no requests in it; call mtrace()");
    expect_refusal("==7== Memcheck\n", "run valgrind with --trace-malloc=yes");
    expect_refusal("--7-- calloc(1) = 0x10\n--7-- free(0x10)\n", "log:1: this call is cut short");
    expect_refusal("f 1\n", "log:1: block 1 was never allocated");
    expect_refusal("a 0 2147483648\n", "mdriver reads sizes below 2 GiB");
    expect_refusal("f -1\n", "it allocates nothing");
    assert_refused("bench trace convert log --from ltrace", "give trace, mtrace or valgrind");
    assert_refused("bench trace convert log --to json", "give trace or course");
    assert_refused("bench trace convert log other", "name one file to read");
    assert_refused("bench trace info absent", "absent: No such file");
}

TEST(a_trace_keeps_its_requests_through_both_forms)
{
    run(0, "bench trace generate churn count=300000 -o a.rep; bench trace convert a.rep -o "
           "b.trace.zst\n"
           "bench trace convert b.trace.zst -o c.rep\n"
           "bench seglist -f a.rep -f b.trace.zst -f c.rep --check-only --json");
    assert_jq("[.traces[].hash] | [length, (unique | length)]", "[3,1]");
}

TEST(numbers_are_spelled_as_printf_spells_them)
{
    g_autoptr(GString) text = g_string_new(NULL);
    uint64_t seed = 1;
    for (uint64_t id = 0; id < 200000; id++) {
        uint64_t size = random_between(&seed, 0, INT64_MAX) >> id % 63;
        trace_append_request(g_string_truncate(text, 0), (struct request){OP_MALLOC, id, size, 0});
        g_autofree char *expected = g_strdup_printf("a %" PRIu64 " %" PRIu64 "\n", id, size);
        assert_string_equal(text->str, expected);
    }
}

TEST(the_course_form_has_only_what_mdriver_knows)
{
    write_file("t", "c 9 8\nm 7 64 5\nr 5 3\na 4 0\nf -1\nr 6 0\nr 7 50\nr 5 0\nf 9\na 9 2\n");
    expect_requests("t --to course", "1,5,8,1,a 1 8,a 0 5,a 2 3,a 3 1,r 0 50,f 2,f 1,a 4 2");
    assert_stderr_has("callocs that become mallocs: 1");
    assert_stderr_has("requests for 0 bytes that ask for 1: 1");
    assert_stderr_has("frees of NULL that are left out: 2");
}

TEST(exported_ids_are_dense_and_avoid_mdrivers_realloc_bug)
{
    run(0, "bench trace convert $SOURCE/traces/programs/sqlite.trace.zst -o t.rep\n"
           "awk 'NR == 2 { count = $1 } $1 == \"a\" { blocks++; if ($2 > top) top = $2 }\n"
           "$1 == \"r\" { resized++; bad += $2 %% 256 >= 128 }\n"
           "END { print (resized > 1000), bad, count - blocks, count - top }' t.rep");
    assert_stdout_has("1 0 0 1\n");
}

TEST(info_gives_counts_peak_sizes_and_lifetimes)
{
    write_file("t", "a 0 16\nc 1 16\nr 0 100000\nm 2 64 17\nf 1\nf -1\nr 0 0\n");
    run(0, "bench trace info t --json");
    assert_jq("[.ops, .counts[], .peak_bytes, .peak_op, .peak_blocks, .end_bytes, .end_blocks]",
              "[7,1,1,1,2,2,100033,3,3,17,1]");
    assert_jq(".sizes | [.min, .median, .max, [.histogram[][]], .commonest[0][]]",
              "[16,16,100000,[9,16,2,17,32,1,65537,131072,1],16,16,2]");
    assert_jq(".lifetimes | [.count, .min, .max]", "[2,3,6]");
    run(0, "bench trace info t");
    assert_stdout_has("Peak: 100,033 bytes, at request 3");
    run(0, "bench trace info --json <(echo a 0 9223372036854775807)");
    assert_jq("[.lifetimes.median, .sizes.histogram[0].count]", "[null,1]");
}

RUN_TESTS(CASE(a_valgrind_log_is_imported), CASE(valgrind_calls_are_found_among_other_output),
          CASE(an_mtrace_log_is_imported), CASE(gaps_in_a_log_are_mended_and_counted),
          CASE(bad_logs_are_refused_with_line_and_remedy),
          CASE(a_trace_keeps_its_requests_through_both_forms),
          CASE(numbers_are_spelled_as_printf_spells_them),
          CASE(the_course_form_has_only_what_mdriver_knows),
          CASE(exported_ids_are_dense_and_avoid_mdrivers_realloc_bug),
          CASE(info_gives_counts_peak_sizes_and_lifetimes))
