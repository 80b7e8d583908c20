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

/* One program, which calls every function that valgrind logs in full. */
TEST(valgrind_releases_give_the_same_requests)
{
    const char *const releases[] = {"3.25", "3.26", "3.27"};
    for (size_t i = 0; i < G_N_ELEMENTS(releases); i++) {
        expect_requests(text_format("$FIXTURES/logs/valgrind-%s.log", releases[i]),
                        "a 0 72704,a 1 10,r 1 100,r 2 5,r 2 0,a 2 0,f 2,r 2 6,r 2 20,r 2 0,"
                        "c 2 12,f 2,m 2 64 77,f 2,m 2 32 96,f 2,m 2 128 9,f 2,f 1,m 1 32 64,f 1,"
                        "a 1 1,f 1,a 1 2,f 1,a 1 3,f 1,a 1 4,f 1,a 1 5,f 1,a 1 6,f 1,"
                        "m 1 64 128,f 1,m 1 64 192,f 1,m 1 64 256,f 1,m 1 64 320,f 1,"
                        "m 1 64 384,f 1,m 1 64 448,f 1");
        assert_output_lacks("left out");
    }
}

TEST(valgrind_3_27_spells_alignment_and_realloc_to_0_anew)
{
    expect_import(
        "--500-- malloc(44) = 0x4D7EDA0\n--500-- realloc(0x4D7EDA0,0)realloc() with size 0\n"
        "==500==    at 0x484F07C: realloc\n--500--  = 0x0\n"
        "--500-- posix_memalign(0x1FFF000368, 64, 77) = 0x4D7F1C0\n--500-- free(0x4D7F1C0)\n"
        "--500-- _ZnwmSt11align_val_t(128, 64) = 0x4D7F2C0\n",
        "a 0 44,r 0 0,m 0 64 77,f 0,m 0 64 128");
}

TEST(valgrind_calls_of_a_32_bit_program_are_read)
{
    expect_import("--7-- _Znwj(4) = 0x10\n--7-- _ZnajSt11align_val_t(128, 64) = 0x40\n"
                  "--7-- _ZdaPvjSt11align_val_t(0x40, 128, 64)\n--7-- _ZdlPvj(0x10, 4)\n",
                  "a 0 4,m 1 64 128,f 1,f 0");
}

TEST(a_valgrind_message_is_not_a_call)
{
    expect_import("--7-- summarise_context(loc_start = 0x10): cannot summarise(why=1):\n"
                  "--7-- malloc(44) = 0x10\n--7-- realloc(0x10,0)realloc() with size 0\n==7== \n"
                  "--7--  = 0x20\n--7-- malloc_usable_size(0x0)REDIR: 0x4 (libc.so.6:free)\n"
                  "--7-- free(0x20)\nmalloc(5) = 0x30, says the program\n",
                  "a 0 44,r 0 0,a 0 0,f 0");
}

TEST(valgrind_calls_that_fail_make_no_request)
{
    const char *const calls[] = {
        "_ZnwmSt11align_val_tRKSt9nothrow_t(8, 24)",
        "_ZnamSt11align_val_tRKSt9nothrow_t(size 8, al 0)",
        "posix_memalign(al 24, size 8)\n--7-- ",
        "posix_memalign(al 2, size 8)\n--7--  = 0\n--7-- ",
        "posix_memalign(0x1FF0, 24, 8) = 0\n--7-- ",
        "aligned_alloc(al 64, size 18446744073709551615)",
        "reallocarray(0x10,18446744073709551615,4)",
        "reallocarray(0x10,18446744073709551615,4) = 0\n--7-- ",
        "reallocarray(0x10,4611686018427387903,1) = 0x0\n--7-- free(0x10)\n--7--  = 0x0\n--7-- ",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
        expect_import(text_format("--7-- malloc(1) = 0x10\n--7-- %smalloc(2) = 0x20\n"
                                  "--7-- free(0x10)\n",
                                  calls[i]),
                      "a 0 1,a 1 2,f 0");
        assert_output_lacks("left out");
    }
}

TEST(a_valgrind_result_goes_to_a_call_that_it_fits)
{
    expect_import("--7-- malloc(1)reallocarray(0x0,2,3) = 0x20\n--7--  = 0x20\n--7--  = 0x10\n"
                  "--7-- free(0x10)\n",
                  "r 0 6,a 1 1,f 1");
    expect_import("--7-- malloc(1)malloc_usable_size(0x20) = 0x10\n--7--  = 8\n--7-- free(0x10)\n",
                  "a 0 1,f 0");
    expect_import("--7-- realloc(0x0,5)malloc(5) = 0x20\n--7--  = 0x10\n--7-- free(0x10)\n",
                  "r 0 5,a 1 5,f 1");
    expect_import("--7-- realloc(0x0,5)malloc(5)malloc(5) = 0x20\n--7--  = 0x10\n", "a 0 5,r 1 5");
}

TEST(a_valgrind_call_that_is_not_certain_is_refused)
{
    const char *const cases[][2] = {
        {"--7-- valloc(5) = 0x20", "log:2: valloc is not a call that valgrind 3.19 to 3.27 logs"},
        {"--7-- free_all(0x10)", "log:2: free_all is not a call"},
        {"--7-- _ZnwmSt3tag(8, 1) = 0x20", "log:2: _ZnwmSt3tag is not a call"},
        {"--7-- malloc(8, 64) = 0x20", "log:2: this call is cut short, or valgrind 3.19 to 3.27 "
                                       "gives malloc other arguments"},
        {"--7-- posix_memalign(64, 8) = 0x20", "gives posix_memalign other arguments"},
        {"--7-- memalign(0x40, 8) = 0x40", "gives memalign other arguments"},
        {"--7--  = 0x1000", "log:2: this result has no call, as when valgrind 3.25 or later logs "
                            "valloc without its size"},
        {"--7-- posix_memalign(al 64, size 8)", "log:3: the posix_memalign or aligned_alloc before "
                                                "this has no result, as in valgrind 3.23"},
        {"--7-- aligned_alloc(al 24, size 48)free(0x20)", "log:2: the posix_memalign or aligned"},
        {"**7** Program aborting because of call to pvalloc", "log:2: valgrind stopped"},
        {"**7** unfinishedmalloc(2) = 0x20", "log:2: this call is cut short or mixed"},
        {"--7-- malloc_usable_size(0x0)hello\nmalloc(2) = 0x20", "log:3: this call is cut short"},
        {"--7-- malloc_usable_size(0x0)hello malloc(2) = 0x20", "log:2: this call is cut short"},
        {"--8-- malloc(3)--7-- malloc(2) = 0x20", "log:2: this call is cut short or mixed"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_refusal(
            text_format("--7-- malloc(1) = 0x10\n%s\n--7-- free(0x10)\n==7== \n", cases[i][0]),
            cases[i][1]);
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
