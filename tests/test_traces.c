/* Reading and generating traces. */
#include "support.h"
#include "util/text.h"

static void expect_trace(const char *path, const char *ops_and_peak)
{
    run(0, "bench seglist_realloc -f %s --check-only --json", path);
    assert_jq(".allocators[0].traces[0] | [.ops, .peak_bytes]", ops_and_peak);
}

static void expect_refusal(const char *text, const char *cause)
{
    write_file("t.rep", text);
    assert_refused("bench -f t.rep", cause);
}

TEST(files_as_people_write_them_load)
{
    expect_trace("$FIXTURES/traces/realloc-gap.rep", "[9,3096]");
    expect_trace("$FIXTURES/traces/high-id-realloc.rep", "[403,4864]");
    expect_trace("$FIXTURES/traces/windows.rep", "[5,768]");
    expect_trace("$FIXTURES/traces/hand-typed.rep", "[4,768]");
    expect_trace("$FIXTURES/traces/course-quirks.rep", "[9,500]");
    assert_stderr_has("the last request is past the header's count");
    assert_stderr_has("1 request has no size");
}

TEST(spelling_and_compression_do_not_change_a_trace)
{
    write_file("plain.rep", "a 0 512\nm 1 64 10\nr 0 640\nf 1\n");
    write_file(
        "odd.rep",
        "# bench-trace 1\r\r  A\t77 512 #x\rM 9000000000000 64 010\r\nr 77 640\nF 9000000000000");
    run(0, "zstd -q odd.rep -o packed.zst; bench seglist -f plain.rep -f odd.rep -f packed.zst -f "
           "<(cat packed.zst) --check-only --json");
    assert_jq("[.traces[].hash] | [length, (unique | length)]", "[4,1]");
}

TEST(zero_sizes_and_null_are_replayed)
{
    write_file("t.rep",
               "a 0 0\nr 0 10\nr 0 0\nr 1 0\nf -1\na 2 0\nf 2\nc 3 9\nm 4 4096 5\nr 4 70\n");
    run(0, "bench --all -l -f t.rep --json --time 0.001");
    assert_jq(".allocators[0].traces[0] | [.peak_bytes, .emulated]",
              "[79,[\"calloc\",\"memalign\"]]");
}

TEST(bad_traces_are_refused_with_file_line_and_cause)
{
    assert_refused("bench -f $FIXTURES/traces/bad-double-free.rep",
                   "bad-double-free.rep:8: block 0 was already freed at line 7");
    assert_refused("bench -f $FIXTURES/traces/bad-truncated.rep",
                   "the header promises 400 requests and the file ends after 2");
    expect_refusal("1\n1\n1\n1\na 0 1\nf 0\na 0 1\n", "promises 1 request and the file has 3");
    expect_refusal("a 0 1\n\na 0 2\n", "t.rep:3: block 0 is still live from line 1");
    expect_refusal("f 5\n", "t.rep:1: block 5 was never allocated");
    expect_refusal("a 0 1\na 1\n", "t.rep:2: the size is missing");
    expect_refusal("a 0 -4\n", "t.rep:1: the size is \"-4\"");
    expect_refusal("a 0 1,000\n", "t.rep:1: the size is \"1,000\"");
    expect_refusal("a 0 1 000\n", "t.rep:1: \"000\" follows a complete request");
    expect_refusal("x 0 1\n", "t.rep:1: \"x\" is not a request");
    expect_refusal("m 0 24 1\n", "t.rep:1: the alignment must be a power of two");
    expect_refusal("1\n2\na 0 1\n", "t.rep:3: the header ends after 2 of its four numbers");
    expect_refusal("# bench-trace 3\na 0 1\n", "it needs a newer bench");
    expect_refusal("# nothing\n", "there are no requests");
    assert_refused("printf 'a 0 1\\n' | iconv -t UTF-16 >t.rep; bench -f t.rep",
                   "save it as ASCII or UTF-8");
    assert_refused("bench -f absent.rep", "absent.rep: No such file or directory; check the path");
    assert_refused("bench -t .. ", "has no .rep, .trace or .zst file");
    assert_refused("zstd -qc $SOURCE/traces/lab/random-bal.rep >whole; head -c 5000 whole >t.zst; "
                   "bench -f t.zst",
                   "t.zst: its zstd data is damaged (cut short)");
}

TEST(input_past_the_limits_is_refused)
{
    expect_refusal("a 0 9223372036854775808\n", "the size is above 2^63 - 1");
    expect_refusal("a 0 9223372036854775807\na 1 1\n",
                   "t.rep:2: more than 2^63 - 1 bytes would be live");
    expect_refusal(text_format("a 0 1\n#%70000s\n", ""),
                   "t.rep:2: the line is longer than 65,536 bytes");
    assert_refused("truncate -s 3G t.rep; bench -f t.rep", "more than 2 GiB of text");
    assert_refused(
        "head -c 64M /dev/zero | tr '\\0' '\\n' | zstd -q >part; for _ in $(seq 100); do "
        "cat part; done >bomb.zst; bench -f bomb.zst",
        "more than 2 GiB of text");
}

TEST(a_folder_gives_its_traces_by_name)
{
    write_file("t/b10.rep", "a 0 1\n");
    write_file("t/b9.trace", "a 0 2\n");
    write_file("t/README", "not a trace\n");
    run(0, "bench seglist -t t --check-only --json");
    assert_jq("[.traces[].name]", "[\"b9.trace\",\"b10.rep\"]");
}

TEST(the_lab_suite_is_what_its_script_makes)
{
    run(0, "$SOURCE/traces/lab/generate.sh bench .; diff -r -x '*.sh' . $SOURCE/traces/lab");
}

TEST(generated_patterns_equal_the_labs_request_for_request)
{
    need_lab_traces();
    run(0, "for name in coalescing binary binary2 realloc realloc2; do\n"
           "cmp <(bench trace generate $name | tail -n +5) "
           "<(tail -n +5 \"$BENCH_LAB_TRACES/$name-bal.rep\"); done");
}

TEST(the_generator_follows_its_seed_and_parameters)
{
    run(0, "for pattern in arena random churn; do for seed in 5 5 6; do\n"
           "bench trace generate $pattern --seed $seed | cksum; done; done | uniq | wc -l");
    assert_stdout_has("6");
    run(0, "bench trace generate binary count=10 small=3 large=4 -o t.rep.zst");
    expect_trace("t.rep.zst", "[60,100]");
    assert_refused("bench trace generate binary count=0", "count=0: give a whole number from 1");
    assert_refused("bench trace generate binary step=1", "no parameter of the pattern binary");
    assert_refused("bench trace generate ternary", "no pattern called ternary");
}
