/* Running a real program under each allocator. A row named glibc@MALLOC_PERTURB_=0 behaves as glibc
 * does, and lets the program tell that it is the other row. */
#include "support.h"
#include "util/text.h"

#define OTHER "glibc@MALLOC_PERTURB_=0"
#define IF_OTHER " if MALLOC_PERTURB_ "
#define IF_GLIBC " unless MALLOC_PERTURB_ "
#define MIBS " / 1048576 | round"

static void build(const char *flags)
{
    run(0, "cc -w -O1 -fno-builtin -pthread $FIXTURES/tried.c %s -o tried", flags);
}

static void expect_peak(const char *command, const char *mib)
{
    run(0, "bench try glibc --runs 1 --json -- %s", command);
    assert_jq(".allocators[0].peak_rss_bytes / 2097152 | floor * 2", mib);
}

static void expect_refusal(const char *arguments, const char *cause)
{
    assert_string_equal(run(2, "bench try --runs 1 %s", arguments), "");
    assert_stderr_has(cause);
}

TEST(the_peak_is_that_of_anonymous_memory_however_brief)
{
    build("");
    expect_peak("./tried hold 10 spike 20 sleep 20", "30");
    expect_peak("./tried thread 0 sleep 10 spike 20", "20");
    expect_peak("./tried share 12", "12");
    expect_peak("./tried hold 16 spawn true", "16");
    run(0, "head -c 40M /dev/zero >big");
    need_command("test $(stat -f -c %T .) != tmpfs");
    expect_peak("./tried hold 10 file big", "10");
}

TEST(processes_add_up_and_shared_pages_count_once)
{
    build("");
    expect_peak("./tried hold 20 fork 3 sleep 300 wait 0", "20");
    assert_jq(".program | [.processes, .sample_interval_secs > 0]", "[4,true]");
    expect_peak("sh -c './tried hold 10 touch a sleep 600 & "
                "until rm a; do sleep .01; done; ./tried hold 20; wait'",
                "30");
    expect_peak("sh -c './tried hold 10; ./tried hold 20'", "20");
    run(0, "bench try glibc --runs 1 -- sh -c './tried spin 100 & ./tried spin 100; wait'");
    assert_stdout_has("sampled every");
    run(0,
        "bench try glibc --runs 1 --json -- sh -c '(./tried spin 100 touch a &); ./tried spin 100;"
        "until rm a; do sleep .05; done'");
    assert_jq(".allocators[0].cpu_secs | . > 0.2 and . < 0.4", "true");
}

TEST(the_mean_and_the_timeline_follow_the_run)
{
    build("");
    run(0, "bench try glibc --runs 1 --json -- ./tried hold 2 sleep 900 hold 8 sleep 100");
    assert_jq(".allocators[0] | (.mean_rss_bytes" MIBS " | . >= 2 and . < 7) and "
              "(.timeline_rss_bytes | max) == .peak_rss_bytes and .timeline_secs[-1] >= 1 and "
              ".wall_secs >= 1 and .cpu_secs < 0.5",
              "true");
}

TEST(the_smaller_row_is_recommended_with_a_line_that_works)
{
    build("");
    run(0, "bench try " OTHER " --time 0.1 -o out -- ./tried" IF_GLIBC
           "hold 20 hold 4 spin 20 say 'a b'");
    assert_stderr_has("at least 17 times");
    assert_stdout_has("se " OTHER ": on ");
    assert_stdout_has("% less peak memory");
    assert_stdout_has(
        "\n  MALLOC_PERTURB_=0 ./tried unless MALLOC_PERTURB_ hold 20 hold 4 spin 20 say 'a b'\n");
    run(0, "cat out/results.json");
    assert_jq("[.program.smallest, (.allocators[] | .name, (.peak_rss_bytes" MIBS "), "
              ".peak_rss_bytes_vs_glibc.verdict, (.cpu_secs_ci | length))]",
              "[\"" OTHER "\",\"glibc\",24,null,2,\"" OTHER "\",4,\"better\",2]");
    run(0, "cut -d, -f1,2,11 out/results.csv | paste -s");
    assert_stdout_has("allocator,valid,peak_rss_bytes_verdict\tglibc,true,\t" OTHER ",true,better");
}

TEST(a_row_that_waits_is_not_recommended_without_a_word)
{
    build("");
    run(0,
        "bench try " OTHER " --runs 10 -- ./tried spin 5" IF_GLIBC "spin 15" IF_OTHER "sleep 700");
    assert_stdout_has("% less CPU time");
    assert_stdout_has("than glibc, but ");
    assert_stdout_has(" times the wall time.");
}

TEST(equal_rows_have_no_clear_difference)
{
    build("");
    run(0, "bench try glibc glibc --runs 3 -- ./tried hold 8 | grep '^glibc#2' | head -n 1");
    assert_stdout_has("8.1  no clear difference");
}

TEST(runs_alternate_and_their_number_is_said_first)
{
    run(0, "bench try " OTHER " --runs 2 --prepare 'printf . >>log' -- "
           "sh -c 'echo loud; printf ${MALLOC_PERTURB_-g} >>log' >out; cat log");
    assert_stderr_has(" 9 times, under 2 allocators");
    assert_stdout_has(".g.g.0.g.0.0.g.0.g");
    run(1, "grep -x loud out");
}

TEST(every_run_gets_the_same_input)
{
    const char *rest = "--runs 1 -- sh -c 'cksum >>sums' >/dev/null";
    run(0,
        "seq 100000 >in; cksum <in >sums; seq 100000 | bench try glibc %s\n"
        "bench try glibc %s <in; bench try glibc --input in %s; uniq -c sums",
        rest, rest, rest);
    assert_stdout_has("     10 ");
    run(0, "{ yes || true; } | bench try glibc --runs 1 -- sh -c 'test $(head -n 99999 | wc -l) = "
           "99999'");
    run(0, "mkfifo idle; bench try glibc --runs 1 -- true <>idle");
    assert_refused("bench try --input absent -- true", "--input absent: No such file");
}

TEST(a_program_that_the_allocator_cannot_serve_is_refused)
{
    build("-static");
    expect_refusal("-- ./tried", "tried is statically linked");
    expect_refusal("-- sh -c './tried; true'", "tried is statically linked");
    build("$FIXTURES/bump.c");
    expect_refusal("-- ./tried hold 1", "tried has an allocator linked in");
    build("$FIXTURES/bump.c -fvisibility=hidden");
    expect_refusal("-- ./tried hold 1", "tried has an allocator linked in");
    build("-s");
    expect_refusal("-- env -i ./tried", "tried was started with a cleared");
    expect_refusal(OTHER " -- env -u MALLOC_PERTURB_ ./tried", "tried was started with a cleared");
    run(0, "bench try glibc --runs 1 -- ./tried map 20");
    assert_stdout_has("gets its memory in some other way");
    write_file("sign.c", "const char *sign = \"<jemalloc>: \";\n");
    build("-s sign.c");
    expect_refusal("-- ./tried map 20", "tried has jemalloc linked in");
    run(0, "bench try glibc --runs 1 -- ./tried hold 20");
    need_32_bit();
    build("-m32");
    expect_refusal("-- ./tried", "tried is a 32-bit program");
}

TEST(a_setgid_program_is_refused)
{
    build("");
    need_command("other=$(test $(id -u) = 0 && echo 12345 || id -G | cut -s -d' ' -f2); chgrp "
                 "\"$other\" tried && test -n \"$other\"");
    run(0, "chmod g+s tried");
    expect_refusal("-- ./tried", "tried is setuid or has other privileges");
}

TEST(glibc_is_glibc_in_a_program_linked_to_another_allocator)
{
    run(0, "cc -w -shared -fPIC $FIXTURES/bump.c -o libbump.so");
    write_file("loop.c",
               "#include <stdlib.h>\n#include <string.h>\nint main(void) {\n"
               "for (int i = 0; i < 30000; i++) free(memset(malloc(1000), 1, 1000)); }\n");
    run(0, "cc -fno-builtin loop.c -L. -lbump -Wl,-rpath,$PWD -o loop\n"
           "bench try ./libbump.so --runs 1 --json -- ./loop");
    assert_jq("[.allocators[].peak_rss_bytes" MIBS "]", "[0,29]");
    assert_stdout_has("Left to itself, the command uses libbump.so");
    assert_jq(".allocators[0].use | test(\"^LD_PRELOAD=.*libc.so.6 \")", "true");
}

TEST(a_row_that_fails_shows_why_and_has_no_figures)
{
    build("");
    const char *const cases[][2] = {
        {"./tried say oops" IF_OTHER "raise 11", "it was ended by signal 11"},
        {"./tried say oops" IF_OTHER "exit 3", "it exited with status 3"},
        {"./tried say oops" IF_OTHER "sleep 60000", "it timed out after 3 s"},
        {"sh -c './tried say oops" IF_OTHER "raise 6 | cat'",
         "its process tried was ended by signal 6"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        run(1, "ulimit -c 0; bench try " OTHER " --runs 1 --timeout 3 -o out -- %s", cases[i][0]);
        assert_stdout_has(text_format(OTHER " failed: %s", cases[i][1]));
        assert_stdout_has("\n  oops\n");
        run(0, "cat out/results.json");
        assert_jq("[.program.smallest, (.allocators[1] | .valid, .peak_rss_bytes, .cpu_secs)]",
                  "[null,false,null,null]");
    }
    expect_refusal("-- ./tried say oops exit 1", "fails under glibc too");
    assert_stderr_has("\noops\n");
    expect_refusal("-- ./absent", "cannot run ./absent: No such file");
    expect_refusal("--prepare 'echo why; false' -- true", "--prepare exited with status 1:\nwhy");
    assert_refused("bench try glibc", "name a command to run, after --");
    assert_refused("bench try --ready true -- true", "--ready is for a server");
    assert_refused("bench try --runs 0 -- true", "--runs 0");
}

TEST(a_run_that_is_killed_from_outside_is_made_again)
{
    run(0, "touch doomed; bench try " OTHER " --runs 1 --json -- "
           "sh -c 'if [ -n \"$MALLOC_PERTURB_\" ] && rm doomed; then kill -KILL $$; fi'");
    assert_jq("[.program.total_runs, .allocators[1].valid]", "[6,true]");
    run(1, "bench try " OTHER " --runs 1 -- sh -c '[ -z \"$MALLOC_PERTURB_\" ] || kill -KILL $$'");
    assert_stdout_has("failed: it was ended by signal 9");
}

TEST(an_interrupt_reports_and_leaves_no_process)
{
    build("");
    write_file("job", "echo >>count; [ $(wc -l <count) -gt 5 ] || exit 0\n"
                      "setsid $PWD/tried sleep 60000 & $PWD/tried touch hung sleep 60000\n");
    const char *start = "rm -f count hung; bench try glibc --json -- sh job & "
                        "until [ -e hung ]; do sleep .05; done";
    run(130, "%s; kill -INT $!; wait $!", start);
    assert_jq("[.program.interrupted, (.allocators[0].cpu_secs_samples | length)]", "[true,2]");
    run(1, "pgrep -f \"^$PWD/tried\"");
    run(0,
        "%s; kill -KILL $!; timeout 20 sh -c \"while pgrep -f '^$PWD/tried'; do sleep .05; done\"",
        start);
    run(0, "bench try glibc --runs 1 -- sh -c 'setsid $PWD/tried sleep 60000 &'");
    assert_stdout_has("leaves processes running");
    run(1, "pgrep -f \"^$PWD/tried\"");
}

#define SERVER "glibc --runs 1 --prepare 'rm -f up' --ready 'test -e up' "

TEST(a_server_is_measured_without_its_load)
{
    build("");
    const char *load = "--load 'test -e up && test -z \"$LD_PRELOAD\" && ./tried hold 40 spin 300'";
    const char *const servers[] = {"./tried hold 10 sleep 200 touch up sleep 60000",
                                   "sh -c 'setsid ./tried hold 10 touch up sleep 60000 &'"};
    for (size_t i = 0; i < G_N_ELEMENTS(servers); i++) {
        run(0, "bench try quickfit " SERVER "%s --json -- %s", load, servers[i]);
        assert_jq(".allocators | map(.valid and (.peak_rss_bytes" MIBS
                  ") == 10 and .cpu_secs < 0.25 "
                  "and .wall_secs > 0.3)",
                  "[true,true]");
    }
    expect_refusal(SERVER "--load true -- ./tried say 'port taken' exit 1",
                   "the server exited with status 1 before it was ready");
    assert_stderr_has("port taken");
    expect_refusal(SERVER "--load 'sleep 3' -- ./tried touch up sleep 1000",
                   "before the load ended");
    expect_refusal(SERVER "--load false -- ./tried touch up sleep 60000",
                   "the load exited with status 1");
    expect_refusal(SERVER "--load true --timeout 1 -- ./tried sleep 60000",
                   "--ready did not succeed");
}

TEST(settings_add_rows_and_the_hopeless_are_dropped)
{
    build("");
    run(0, "bench try glibc " OTHER " --settings --time 0.1 --json -- ./tried spin 10 "
           "unless MALLOC_ARENA_MAX hold 20 unless MALLOC_ARENA_MAX spin 40");
    assert_jq(".program.smallest | startswith(\"glibc@MALLOC_ARENA_MAX=\")", "true");
    assert_jq(".allocators | map(select(.name | test(\"TRIM\")) | .dropped)", "[true,true]");
    assert_jq(".program.total_runs < 8 * (.allocators | length)", "true");
    write_file("t.rep", "a 0 8\n");
    run(0, "bench glibc --settings -f t.rep --check-only --json");
    assert_jq(".allocators[1] | [.name, .settings.MALLOC_ARENA_MAX]",
              "[\"glibc@MALLOC_ARENA_MAX=1\",\"1\"]");
    assert_refused("bench seglist --settings -f t.rep", "--settings is for production allocators");
}

TEST(the_allocators_take_every_setting_that_is_offered)
{
    need_command("test $(bench list | grep -cE 'lib(je|mi|tc)malloc.*[.]so') = 3");
    write_file("t.rep", "a 0 8\n");
    run(0, "bench --system --settings -f t.rep --check-only --json >all.json\n"
           "each() { jq -r --arg id $1 '.allocators[] | select(.id == $id) | .served_by as $so | "
           ".settings | to_entries[] | \"\\($so) \\(.key) \\(.value)\"' all.json; }\n"
           "each jemalloc | while read -r so key value; do\n"
           "  env LD_PRELOAD=$so $key=abort_conf:true,$value ls >/dev/null; echo je; done\n"
           "each mimalloc | while read -r so key value; do\n"
           "  env LD_PRELOAD=$so MIMALLOC_VERBOSE=1 $key=$value true 2>said\n"
           "  grep -qi \"option '${key#MIMALLOC_}': $value\" said; echo mi; done");
    assert_stdout_has("je\nje\nje\nje\nmi\nmi\nmi\n");
}

TEST(the_adapter_gives_a_lab_allocator_the_whole_interface)
{
    build("");
    run(0, "bench try quickfit seglist_realloc explicit $SOURCE/include/skeleton.c --runs 1 -o 'my "
           "out' "
           "-- ./tried family 0");
    assert_stdout_has("For quickfit, the adapter added real memory, a lock.");
    assert_stdout_has("16 bytes on every block");
    run(0, "cp 'my out/skeleton.so' .; LD_PRELOAD=./skeleton.so ./tried family 0\n"
           "nm -D --defined-only skeleton.so | grep -cvE 'alloc|free|memalign' || true");
    assert_stdout_has("0\n");
    run(0, "bench 'my out/quickfit.so' --suite lab --check-only --json");
    assert_jq(".allocators[0] | [.valid, .util_basis]", "[true,\"resident\"]");
    run(0, "bench try quickfit --runs 1 -o 'my out' -- true; cp tried 'my out/quickfit.so'");
    assert_refused("bench try quickfit -o 'my out' -- true", "is not a library that bench wrote");
}

TEST(an_allocator_that_needs_no_header_gets_none)
{
    write_file("mm.c",
               "#include <stdio.h>\n#include <string.h>\n#include \"memlib.h\"\n"
               "int mm_init(void) { printf(\"this allocates\\n\"); return 0; }\n"
               "void mm_free(void *p) {}\nsize_t mm_usable_size(size_t *p) { return p[-1]; }\n"
               "void *mm_memalign(size_t a, size_t n) { char *p = mem_sbrk(0);\n"
               "  size_t gap = 8 + (-(size_t)(p + 8) & (a - 1)); mem_sbrk(gap + n);\n"
               "  ((size_t *)(p + gap))[-1] = n; return p + gap; }\n"
               "void *mm_malloc(size_t n) { return mm_memalign(16, n); }\n");
    build("");
    run(0, "bench try mm.c --runs 1 --json -- ./tried family 0");
    assert_jq(".allocators[1].adapter", "real memory, a lock, realloc, calloc");
}

TEST(a_source_that_cannot_serve_says_why)
{
    write_buggy("unready.c", "INIT");
    write_file("broken.c", "int mm_init(void) {\n");
    run(1, "bench try unready.c broken.c --runs 1 -- true");
    assert_stdout_has("unready failed: it has a fault in a short replay: init");
    assert_stdout_has("broken.c:1:");
    assert_refused("bench try $BUILD/lib/malloc-bench/allocators/64/seglist.so -- true",
                   "name the mm.c");
    need_32_bit();
    write_file(
        "narrow.c",
        "#include \"memlib.h\"\nint mm_init(void) { return 0; }\nvoid mm_free(void *p) {}\n"
        "void *mm_malloc(size_t n) { return (char *)mem_sbrk(n + 15 & -8) + sizeof n % 8 - 4; }\n");
    assert_refused("bench try narrow.c -- true", "narrow works only at 32 bit");
}

TEST(results_are_plotted_with_every_row_named)
{
    build("");
    run(0,
        "bench try " OTHER " quickfit --runs 2 -o out -- ./tried hold 4 say '<b>`x`\"' >/dev/null\n"
        "bench plot out/results.json -o out; xmllint --noout out/*.svg");
    assert_stdout_has("out/memory.svg and .png\nout/memory_cpu.svg and .png\nout/report.html\n");
    run(0, "for chart in memory memory_cpu; do grep -cE '>(glibc|" OTHER
           "|quickfit)<' out/$chart.svg; done\n"
           "grep -v '^#' out/memory_cpu.points.dat | cut -f7 | sort -u | wc -l; ! grep -q '<b>' "
           "out/report.html");
    assert_stdout_has("3\n3\n3\n");
}

TEST(the_gate_runs_the_command_again_and_fails_on_more_memory)
{
    build("");
    run(0, "mkdir app; mv tried app; cd app; echo 20 >size\n"
           "bench try " OTHER
           " --runs 3 -o good -- sh -c $'read n <size\\n./tried hold $n spin 30 # 100%%\\xff'\n"
           "cd ..; mv app moved; bench gate moved/good/results.json --slowdown 9 -o same");
    assert_stdout_has("No regression.");
    run(1, "echo 23 >moved/size; bench gate moved/good/results.json --slowdown 9 -o more");
    assert_stdout_has("FAIL: glibc takes 1.15 times the peak memory");
    run(1, "bench compare moved/good/results.json more/results.json --json");
    assert_jq(".allocators[1].figures[0] | [.name, .difference.verdict]",
              "[\"peak_rss_bytes\",\"worse\"]");
    run(0, "jq -r .program.command[2] more/results.json");
    assert_stdout_has("# 100%25%FF");
    assert_refused("bench compare same/results.json $FIXTURES/results-1.json", "two of one kind");
    run(2, "echo x | bench try glibc --runs 2 -o piped -- cat >/dev/null; bench gate "
           "piped/results.json");
    assert_stderr_has("pipe the same to this");
    assert_refused("jq '.allocators[0].cpu_secs_ci = [1]' same/results.json >bad.json; "
                   "bench plot bad.json -o out",
                   "contradict");
}
