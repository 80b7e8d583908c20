/* Recording real programs. */
#include "support.h"
#include "util/text.h"

static void build(const char *name, const char *flags)
{
    run(0, "cc -w -fno-builtin -pthread $FIXTURES/recorded.c %s -o %s", flags, name);
}

static void expect_requests(const char *path, const char *requests)
{
    assert_string_equal(run(0, "zstd -dcf %s | grep '^[afrcm] ' | paste -sd,", path),
                        text_format("%s\n", requests));
}

static void expect_valid(const char *folder)
{
    run(0, "bench glibc -t %s --check-only --json", folder);
    assert_jq(".allocators[0].valid", "true");
}

TEST(the_malloc_family_is_recorded_exactly)
{
    build("p", "");
    run(0, "bench record -o t.trace.zst -- ./p family");
    assert_stderr_has("p family");
    long page = g_ascii_strtoll(run(0, "getconf PAGESIZE"), NULL, 10);
    expect_requests(
        "t.trace.zst",
        text_format("a 0 10,c 1 12,r 0 100,r 0 200,f 1,r 1 5,r 1 0,m 1 64 1,f 1,"
                    "m 1 128 256,f 1,m 1 32 7,f 1,a 1 0,f 1,m 1 %ld 3,f 1,m 1 %ld %ld,f 1",
                    page, page, page));
}

TEST(cpp_new_is_recorded_and_still_throws)
{
    need_command("command -v c++");
    run(0, "c++ -std=c++17 -w $FIXTURES/recorded.cpp -o p; bench record -o t.trace -- ./p\n"
           "grep '^[afrcm] ' t.trace | paste -sd,");
    assert_stdout_has("a 1 4,f 1,a 1 77,f 1,a 1 2,f 1,m 1 64 128,f 1");
    assert_output_lacks("C++ new");
}

TEST(a_program_keeps_its_own_shared_allocator)
{
    need_command("test -z \"$(LD_PRELOAD=libjemalloc.so.2 env true 2>&1)\"");
    build("p", "-Wl,--no-as-needed -l:libjemalloc.so.2");
    run(0, "MALLOC_CONF=stats_print:true bench record -o t.trace -- ./p pairs 9; grep -c ' 24$' "
           "t.trace");
    assert_stdout_has("9\n");
    assert_stderr_has("jemalloc statistics");
    assert_stderr_has("its own C++ new");
}

TEST(threads_that_share_addresses_make_one_valid_order)
{
    build("p", "");
    run(0, "export GLIBC_TUNABLES=glibc.malloc.arena_max=1:glibc.malloc.tcache_count=0\n"
           "bench record -o t.trace -- ./p threads\n"
           "grep '^#' t.trace");

    assert_output_lacks("frees");
    /* Each thread that is started costs the C library one calloc. */
    run(0, "bench trace info t.trace --json");
    assert_jq("[.counts.malloc, .counts.realloc, .counts.calloc, .lifetimes.count + .end_blocks, "
              ".end_blocks <= 4, .threads]",
              "[200000,200000,4,200004,true,5]");
    expect_valid(".");
}

TEST(busy_threads_survive_forks_and_a_kill)
{
    build("p", "");
    run(137, "bench record -o t.trace -- ./p threads kill; exit $?");
    assert_string_equal(run(0, "cat t.*-p.trace | grep -c '^a 0 33$'"), "60\n");
    run(1, "grep frees t.trace");
    expect_valid(".");
}

TEST(a_forked_child_has_its_own_trace)
{
    build("p", "");
    run(0, "bench record -o t.trace -- ./p fork");
    assert_stderr_has("t.1-p.trace");
    assert_stderr_has("(forked) p fork");
    expect_requests("t.trace", "a 0 11,f 0");
    expect_requests("t.1-p.trace", "a 0 22,f 0,a 0 22,f 0");
}

TEST(exec_and_spawn_start_new_traces)
{
    build("p", "");
    run(0, "bench record -o t.trace -- ./p exec ./p");
    assert_output_lacks("not recorded");
    expect_requests("t.trace", "a 0 24,f 0,a 0 24,f 0,a 0 24,f 0");
    expect_requests("t.1-p.trace", "a 0 44,f 0");
    run(0, "bench record -o s.trace -- ./p spawn ./p");
    assert_output_lacks("not recorded");
    expect_requests("s.trace", "a 0 55,f 0");
    expect_requests("s.1-p.trace", "a 0 24,f 0,a 0 24,f 0");
}

TEST(nothing_is_lost_however_the_program_ends)
{
    build("p", "");
    const char *modes[] = {"_exit", "abort", "kill"};
    const int statuses[] = {7, 134, 137};
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        run(statuses[i], "ulimit -c 0; bench record -o %zu.zst -- ./p %s; exit $?", i, modes[i]);
        run(0, "bench trace info %zu.zst --json", i);
        assert_jq("[.counts.malloc, .counts.free, .peak_bytes]", "[200000,200000,24]");
    }
}

TEST(a_signal_to_bench_reaches_the_program)
{
    run(143, "bench record -o t.trace -- bash -c 'kill $PPID; while :; do :; done'; exit $?");
    expect_valid(".");
}

TEST(the_program_finishes_if_bench_is_killed)
{
    build("p", "");
    run(137, "echo '# bench-trace 1' >t.trace; bench record -o t.trace -- ./p orphan | cat");
    assert_stdout_has("finished");
    assert_string_equal(run(0, "cat t.trace"), "# bench-trace 1\n");
}

TEST(a_process_that_outlives_the_command_is_named)
{
    run(0,
        "mkfifo up down\n"
        "bench record -o t.trace -- bash -c '(echo >up; read -r <down) & read -r <up'; echo >down");
    assert_stderr_has("bash outlived the command");
}

TEST(what_cannot_be_recorded_is_refused_and_the_old_file_stays)
{
    build("p", "");
    build("own", "$FIXTURES/bump.c");
    write_file("t.trace", "# bench-trace 1\n");
    assert_refused("bench record -o t.trace -- ./absent", "cannot run ./absent: No such file");
    assert_refused("bench record -o t.trace -- ./p idle", "p never called malloc");
    assert_refused("bench record -o t.trace -- ./own pairs 1", "it has its own malloc linked in");
    assert_refused("bench record -o absent/t.trace -- touch ran", "cannot write to absent/t.trace");
    assert_refused("bench record -- touch ran", "with -o FILE");
    assert_refused("bench record -o t.trace", "name a command");
    assert_string_equal(run(0, "ls; cat t.trace"), "own\np\nt.trace\n# bench-trace 1\n");
}

TEST(a_program_without_the_recorder_is_named)
{
    need_command("echo 'int main(void) {}' | cc -static -xc - -o probe");
    build("p", "");
    build("fixed", "-static");
    assert_refused("bench record -o t.trace -- ./fixed pairs 1",
                   "fixed was not recorded: it is static");
    run(2, "bench record -o t.trace -- ./p exec ./fixed");
    assert_stderr_has("fixed was not recorded");
    run(2, "bench record -o t.trace -- env -i ./p pairs 1");
    assert_stderr_has("p was not recorded");
    run(0, "test ! -e t.trace; bench record -o t.trace -- ./p spawn ./fixed");
    assert_stderr_has("fixed was not recorded");
}

TEST(a_recording_past_the_limit_keeps_its_start_and_says_so)
{
    build("p", "");
    run(0, "bench record --max-requests 3 -o t.trace -- ./p pairs 200000; cat t.trace");
    assert_stderr_has("holds its first 3 requests");
    assert_stdout_has("# cut short");
    expect_requests("t.trace", "a 0 24,f 0,a 0 24");
    run(0, "bench record --max-requests 4 -o t.trace -- ./p pairs 2; cat t.trace");
    assert_output_lacks("short");
}

TEST(recording_works_from_a_folder_with_a_space)
{
    build("p", "");
    run(0, "mkdir -p 'a b'/lib/malloc-bench; cp -r $BUILD/bin 'a b'\n"
           "cp $BUILD/lib/malloc-bench/recorder.so 'a b'/lib/malloc-bench\n"
           "'a b'/bin/malloc-bench record -o 'a b/t' -- ./p spawn ./p");
    expect_requests("'a b/t.1-p'", "a 0 24,f 0,a 0 24,f 0");
}

/* Runs the command with and without the recorder, and replays every trace. */
static void expect_unchanged(int status, const char *command)
{
    const char *setting = "ulimit -Sn 500; mkdir -p traces; seq 2000 >input; <input";
    const char *plain = run(status, "%s %s", setting, command);
    assert_true(*plain);
    assert_string_equal(run(status, "%s bench record -o traces/t.trace -- %s", setting, command),
                        plain);
    assert_output_lacks("not recorded");
    expect_valid("traces");
}

#define SQLITE                                                                                     \
    "sqlite3 :memory: 'CREATE TABLE t AS SELECT value, printf(\"%.*c\", value % 90, 1) AS text "   \
    "FROM generate_series(1, 3000); SELECT count(*), text FROM t GROUP BY text'"

TEST(sqlite_is_unchanged)
{
    need_command(SQLITE);
    expect_unchanged(0, SQLITE);
}

TEST(a_pipeline_is_unchanged)
{
    expect_unchanged(3,
                     "sh -c 'sort -r | sed s/1/x/ | uniq -c; ulimit -n; ls /proc/self/fd; exit 3'");
    run(0, "ls traces/t.*-sort.trace traces/t.*-sed.trace traces/t.*-uniq.trace");
}

TEST(a_parallel_build_is_unchanged)
{
    write_file("a.c", "int b(void);\nint main(void) { return b(); }\n");
    write_file("b.c", "int b(void) { return 0; }\n");
    write_file("Makefile", "all: a.o b.o\n\t$(CC) $^ -o p\n\t./p\n\tcksum p\n");
    expect_unchanged(0, "env -u MAKEFLAGS make -sB -j2");
    assert_string_equal(run(0, "ls traces/t.*-as.trace traces/t.*-ld.trace | wc -l"), "3\n");
}

TEST(counts_and_peak_agree_with_valgrind)
{
    need_command("valgrind -q true && " SQLITE);
    const char *figures = "--json | jq -c '[.counts, .peak_bytes, .end_bytes]'";
    const char *theirs = run(0,
                             "valgrind --trace-malloc=yes --run-libc-freeres=no --log-file=log %s "
                             ">out; bench trace info log %s",
                             SQLITE, figures);
    assert_string_equal(
        run(0, "bench record -o t -- %s >out; bench trace info t %s", SQLITE, figures), theirs);
}

TEST(the_programs_suite_is_valid_and_of_the_promised_size)
{
    run(0, "bench seglist_realloc --suite programs --check-only --json");
    assert_jq(".allocators[0].traces | [length >= 6, all(.valid and .ops >= 1e5 and .ops <= 1e6)]",
              "[true,true]");
    run(0, "cd $SOURCE/traces/programs; test $(cat *.zst | wc -c) -lt 5000000; zstd -dc *.zst | "
           "grep '^#'");
    assert_stdout_has("threads, merged");
    assert_output_lacks("/");
}
