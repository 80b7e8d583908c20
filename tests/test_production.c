/* Production allocators: who serves the calls, and resident memory. */
#include "support.h"
#include "util/text.h"
#include <unistd.h>

static void build_bump(const char *path, const char *flags)
{
    run(0, "cc -w -O2 -fno-builtin -shared -fPIC $FIXTURES/bump.c %s -o '%s'", flags, path);
}

static void expect_served(const char *name, const char *library)
{
    need_command(text_format("/sbin/ldconfig -p | grep -F %s", library));
    write_file("t.rep", "a 0 2000000\nc 1 100\nm 2 64 100\nr 0 3000000\nf 0\n");
    run(0, "bench %s -f t.rep --time 0.001 --json", name);
    assert_jq(text_format(".allocators[0] | [.valid, .util_basis, .perf_index, .kops > 0, "
                          ".util > 0.2 and .util < 1.01, (.served_by | contains(\"/%s\"))]",
                          library),
              "[true,\"resident\",null,true,true,true]");
}

TEST(glibc_serves_its_row) { expect_served("glibc", "libc.so.6"); }
TEST(jemalloc_serves_its_row) { expect_served("jemalloc", "libjemalloc.so.2"); }
TEST(mimalloc_serves_its_row) { expect_served("mimalloc", "libmimalloc.so."); }
TEST(tcmalloc_serves_its_row) { expect_served("tcmalloc", "libtcmalloc_minimal.so.4"); }

TEST(a_bump_allocator_measures_within_two_pages)
{
    build_bump("bump.so", "");
    /* Each footprint is 10,240,000 bytes. */
    run(0, "mkdir t; seq -f 'a %%g 1000' 10000 >t/kept.rep\n"
           "seq 80000 | sed 's/.*/a & 100\\nf &/' >t/freed.rep; echo a 0 10239984 >t/one.rep\n"
           "bench ./bump.so -t t --check-only --json");
    assert_jq(text_format("[.allocators[0].traces[] | .heap_bytes - 10240000 | fabs <= %d]",
                          2 * getpagesize()),
              "[true,true,true]");
}

TEST(memory_that_cannot_be_counted_gives_no_utilization)
{
    build_bump("bump.so", "-DSHARING=MAP_SHARED");
    write_file("t.rep", "a 0 5000000\n");
    run(0, "bench ./bump.so -f t.rep -f $FIXTURES/traces/windows.rep --check-only --json");
    assert_jq(".allocators[0] | [.valid, .util, .traces[0].heap_bytes]", "[true,null,null]");
    assert_stderr_has("bump has no utilization on t.rep");
}

TEST(a_library_loads_from_a_path_with_a_space)
{
    write_file("my libs: 2/t.rep", "a 0 5000000\n");
    build_bump("my libs: 2/a bump.so", "");
    run(0, "bench my*/*.so -t my* --time 0.001 --json");
    assert_jq(".allocators[0] | [.valid, .util > 0.99, (.served_by | endswith(\"2/a bump.so\"))]",
              "[true,true,true]");
}

TEST(a_library_goes_through_the_checker)
{
    build_bump("bump.so", "-DLOSES_CONTENTS");
    write_file("t.rep", "a 0 100\nr 0 200\n");
    run(1, "bench ./bump.so -f t.rep --check-only --json");
    assert_jq(".allocators[0].traces[0].fault | [.kind, .line]", "[\"realloc-data\",2]");
}

TEST(a_library_that_only_links_malloc_is_not_measured_as_glibc)
{
    write_file("user.c", "#include <stdlib.h>\nvoid *get(void) { return malloc(1); }\n");
    assert_refused("cc -shared -fPIC user.c -o user.so; bench ./user.so", "malloc");
}

TEST(resident_figures_are_marked_in_every_form)
{
    write_file("t.rep", "a 0 100\n");
    run(0, "bench glibc seglist -f t.rep --time 0.001 -o out | grep -E '^ *[0-9]+ +glibc'");
    assert_stdout_has("resident");
    run(0, "cut -d, -f1,9 out/results.csv | tr -d '\"'");
    assert_stdout_has("glibc,resident");
    assert_stdout_has("seglist,brk");
    run(0, "cat out/results.json");
    assert_jq("[.allocators[] | select(.name == \"glibc\").traces[0].util_coarse]", "[true]");
}

TEST(huge_blocks_are_written_and_not_guessed)
{
    build_bump("bump.so", "");
    write_file("t.rep", "a 0 70000000\na 1 140000000\nf 0\na 2 80000000\nf 1\nf 2\n");
    run(0, "bench ./bump.so glibc -f t.rep --check-only --json");
    assert_jq("[.allocators[].traces[0].heap_bytes / 1e6 | round]", "[290,220]");
}

TEST(a_peak_that_comes_after_that_of_the_live_bytes_is_seen)
{
    /* A block that stays above the first keeps it resident, and too small for the second. */
    run(0, "(seq -f 'a %%g 1000' 8000; echo a 0 16; seq -f 'f %%g' 1 2 8000; seq -f 'a %%g 2000' "
           "10001 11500\n"
           "seq -f 'f %%g' 11500 -1 10001) >t.rep; bench glibc -f t.rep --check-only --json");
    assert_jq(
        ".allocators[0].traces[0].heap_bytes / (8000 * 1008 + 1500 * 2016) | . > 0.99 and . < 1.01",
        "true");
}

TEST(resident_memory_is_not_read_from_the_kernels_running_totals)
{
    need_command("strace -o /dev/null true");
    run(0, "echo a 0 5000000 >t.rep; ASAN_OPTIONS=detect_leaks=0 strace -f -e trace=openat -o "
           "calls bench glibc -f t.rep "
           "--check-only\n"
           "grep -q self/smaps_rollup calls; ! grep self/statm calls");
}

TEST(the_variables_that_an_allocator_ran_under_are_shown_and_stored)
{
    run(0, "echo a 0 8 >t.rep; MALLOC_TOP_PAD_=1000 MALLOC_CONF=narenas:1 bench glibc seglist -f "
           "t.rep --check-only -o out");
    assert_stdout_has("glibc ran with MALLOC_TOP_PAD_=1000.");
    run(0, "cat out/results.json");
    assert_jq("[.allocators[].settings]", "[{\"MALLOC_TOP_PAD_\":\"1000\"},{}]");
    run(0, "MALLOC_TOP_PAD_=2000 bench gate out/results.json");
    assert_stdout_has("settings of glibc: MALLOC_TOP_PAD_=1000 -> MALLOC_TOP_PAD_=2000");
}

#define PADDED "glibc@MALLOC_MMAP_THRESHOLD_=1000"

TEST(a_spec_with_a_variable_is_a_row_of_its_own)
{
    run(0, "seq -f 'a %%g 2100' 2000 >t.rep; MALLOC_MMAP_THRESHOLD_=9999 MALLOC_TOP_PAD_=0 "
           "bench " PADDED " -l -f t.rep --check-only --json");
    assert_jq("[.allocators[] | [.name, .settings.MALLOC_MMAP_THRESHOLD_, "
              ".settings.MALLOC_TOP_PAD_, (.util * 10 | round)]]",
              "[[\"" PADDED "\",\"1000\",\"0\",5],[\"glibc\",\"9999\",\"0\",10]]");
    run(1, "bench compare glibc " PADDED " -f t.rep --check-only");
    assert_stdout_has("FAIL: " PADDED " lost");
}

TEST(the_gate_measures_a_spec_with_its_settings)
{
    run(0, "seq -f 'a %%g 2100' 2000 >t.rep; MALLOC_TOP_PAD_=0 bench " PADDED
           " -f t.rep --check-only -o base >/dev/null\n"
           "MALLOC_MMAP_THRESHOLD_=9999 bench gate base/results.json -o out >/dev/null; cat "
           "out/results.json");
    assert_jq(".allocators[0] | [.name, .settings[], .util < 0.6]",
              "[\"" PADDED "\",\"1000\",\"0\",true]");
    run(0, "bench gate base/results.json " PADDED);
}

TEST(a_spec_splits_only_before_a_key_and_a_path_that_exists_wins)
{
    build_bump("ann@u.edu.so", "");
    build_bump("odd@A=1.so", "-DLOSES_CONTENTS");
    run(1, "printf 'a 0 8\\nr 0 99\\n' >t.rep; bench ./ann@u.edu.so@X=a@b,c:d@Y= ./odd@A=1.so "
           "./odd@A=1.so@B=2 -f t.rep --check-only --json");
    assert_jq("[.allocators[] | [.name, .settings]]",
              "[[\"ann@u.edu@X=a@b,c:d@Y=\",{\"X\":\"a@b,c:d\",\"Y\":\"\"}],[\"odd@A=1\",{}],["
              "\"odd@A=1@B=2\",{\"B\":\"2\"}]]");
    assert_stderr_has("bench './odd@A=1.so@B=2' -f t.rep");
    assert_refused("bench glibc@A=1@A=2", "sets A twice");
    assert_refused("bench seglist@A=1", "seglist never uses A");
    run(0, "bench glibc@MALLOC_TRIM_THRESHOLD=1 -f t.rep --check-only");
    assert_stderr_has("glibc is not known to read MALLOC_TRIM_THRESHOLD");
}
