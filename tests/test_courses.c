/* What courses change: their builds, layouts, formulas and course files. */
#include "support.h"
#include "util/text.h"

#define CHECK " --check-only --json"
#define TIMED " --time 0.001 --json"
#define LIST "#define DEFAULT_TRACEFILES \"t.rep\"\n"
#define STOCK LIST "#define UTIL_WEIGHT .6\n#define AVG_LIBC_THRUPUT 1\n"
#define RANGES LIST "#define UTIL_WEIGHT .6\n#define MIN_SPACE 0\n#define MAX_SPACE 1\n"
#define SCORE_LINE "printf(\"Perf index = %.0f (util) + %.0f (thru) = %.0f/100\", p1, p2, sum);\n"
#define HEAP ".allocators[0].traces[0].heap_bytes"

/* It takes CHUNKSIZE for the one request of 16 bytes: by default, a utilization of 50%. */
static const char source[] =
    "#include <stdint.h>\n#include \"memlib.h\"\n#ifndef CHUNKSIZE\n#define CHUNKSIZE 32\n#endif\n"
    "int mm_init(void) { return 1; }\nvoid mm_free(void *p) {}\n"
    "void *mm_malloc(size_t n) { return mem_sbrk(CHUNKSIZE); }\n";

static void write_lab(const char *config, const char *driver)
{
    need_sandbox();
    run(0, "rm -rf lab");
    write_file("lab/config.h", config);
    write_file("lab/mm.c", source);
    write_file("lab/traces/t.rep", "1\n1\n2\n1\na 0 16\nf 0\n");
    if (driver)
        write_file("lab/mdriver.c", driver);
}

static void expect_index(const char *options, const char *index)
{
    run(0, "bench lab %s" TIMED, options);
    assert_jq(".allocators[0].perf_index.total", index);
}

TEST(the_makefiles_flags_hold_in_every_command)
{
    write_lab(STOCK, NULL);
    write_file("lab/Makefile",
               "CFLAGS = -Wall -fno-such\nall: CFLAGS += -DCHUNKSIZE=65536 \\\n -O3\n"
               "all: mm.o\nmm.o: mm.c\n\ttouch ran; $(CC) $(CFLAGS) -c mm.c\n");
    write_file("class/ann/Makefile", "CFLAGS = -DCHUNKSIZE=16\n");
    run(0, "cp lab/mm.c class/ann; bench lab --check-only -o base; test ! -e lab/ran");
    assert_stdout_has("Flags: -O3 -DCHUNKSIZE=65536.");
    run(0, "bench grade class --lab lab -o out --check-only >/dev/null\n"
           "bench out/submissions/ann/source -t lab/traces" CHECK
           " | jq -s . - {base,out/submissions/ann}/results.json");
    assert_jq("map(" HEAP ")", "[65536,65536,65536]");
    run(0, "cd lab; bench mdriver -av");
    assert_stdout_has("yes    0%");
    run(0, "sed -i s/65536/131072/ lab/Makefile; bench gate base/results.json");
    assert_stderr_has("is built with its baseline's flags");
    run(0, "echo 'CFLAGS = -g' >lab/Makefile; bench lab" CHECK);
    assert_jq(".allocators[0].flags", "[\"-O0\"]");
    assert_refused("echo 'no rule' >lab/Makefile; bench lab", "state its flags in a course.ini");
}

TEST(the_makefile_may_choose_the_traces)
{
    write_lab("#define BASE \"t.rep\"\n#define UTIL_WEIGHT .8\n#define AVG_LIBC_THRUPUT 1\n",
              "/* UTIL_WEIGHT */ x = UTIL_WEIGHT * AVG_LIBC_THRUPUT;\n" SCORE_LINE);
    write_file("lab/Makefile",
               "mdriver: mdriver.o mm.o\nmdriver.o: CFLAGS += -D DEFAULT_TRACEFILES=BASE\n");
    write_file("lab/traces/other.rep", "a 0 1\n");
    expect_index("", "60");
}

TEST(sources_headers_and_traces_are_found_where_people_keep_them)
{
    write_lab(STOCK, NULL);
    write_file("lab/include/memlib.h", "void *mem_sbrk(intptr_t n);\n#include <stddef.h>\n");
    run(0, "cd lab; mkdir src; mv mm.c src; mv config.h include; mv traces tracefiles");
    expect_index("", "70");
    run(0,
        "mv lab/tracefiles traces; cp lab/src/mm.c lab/src/mm-b.c; mv lab/src/mm.c lab/src/mm-a.c\n"
        "echo 'int main(void) {}' >lab/src/mm-test.c; bench lab" CHECK);
    assert_jq("[.allocators[].name, .traces[].name]", "[\"mm-a\",\"mm-b\",\"t.rep\"]");
    assert_refused("rm -r traces; bench lab", "bench lab --suite lab");
}

TEST(a_folder_with_a_driver_or_traces_never_gets_our_suite)
{
    write_lab("", NULL);
    run(0, "rm lab/config.h; bench lab" CHECK);
    assert_jq("[.traces[].name]", "[\"t.rep\"]");
    run(0, "echo 'int main(void) {}' >lab/mdriver.c; bench lab" TIMED);
    assert_jq("[.traces[].name, .allocators[0].perf_index, .allocators[0].kops > 0]",
              "[\"t.rep\",null,true]");
    assert_refused("rm -r lab/traces; bench lab", "has no traces");
}

TEST(a_labs_helpers_work_in_a_plain_run_and_under_grade)
{
    write_lab(STOCK, NULL);
    write_file("lab/list.h", "int list_bytes(void);\n");
    write_file("lab/list.c", "#include \"list.h\"\nint list_bytes(void) { return 32; }\n");
    write_file("lab/tree.c", "int tree_bytes(void) { return 16; }\n");
    write_file("lab/Makefile", "mm.o: tree.o\n");
    write_file("lab/mm.c",
               text_format("#include \"list.h\"\n#define CHUNKSIZE list_bytes() + tree_bytes()\n%s",
                           source));
    run(0, "mkdir class; cp lab/mm.c class/ann.c; bench grade class --lab lab -o out --check-only "
           ">/dev/null\n"
           "test ! -e out/submissions/ann/source/list.c; bench lab" CHECK
           " | jq -s . - out/submissions/ann/results.json");
    assert_jq("map(" HEAP ")", "[48,48]");
}

TEST(another_formula_gets_no_index_until_one_is_chosen)
{
    static const char *const drivers[] = {
        "x = UTIL_WEIGHT * AVG_LIBC_THRUPUT; printf(\"Score = %f\");\n// " SCORE_LINE,
        "perfindex = UTIL_WEIGHT * util * util * AVG_LIBC_THRUPUT;\n" SCORE_LINE,
        "perfindex = UTIL_WEIGHT * AVG_LIBC_THRUPUT + 2 * numcorrect;\n" SCORE_LINE,
        "p1 = avg_mm_util; x = UTIL_WEIGHT * AVG_LIBC_THRUPUT;\n" SCORE_LINE,
        "p2 = (1 - UTIL_WEIGHT) * avg_mm_throughput / AVG_LIBC_THRUPUT;\n" SCORE_LINE,
        "x = UTIL_WEIGHT * AVG_LIBC_THRUPUT; perfindex = (p1 + p2) * 80;\n" SCORE_LINE,
        "x = UTIL_WEIGHT * AVG_LIBC_THRUPUT; perfindex -= 5;\n" SCORE_LINE,
        "p1 = .5 * util;\n" SCORE_LINE};
    for (size_t i = 0; i < G_N_ELEMENTS(drivers); i++) {
        write_lab(STOCK, drivers[i]);
        expect_index("", "null");
        assert_stderr_has("pass --scoring, or name an edition in a course.ini");
    }
    expect_index("--scoring csapp", "70");
    run(0, "echo edition = csapp >lab/course.ini");
    expect_index("", "70");
}

TEST(the_driver_says_what_a_failed_init_is)
{
    write_lab(STOCK, "if (mm_init() == -1) x = UTIL_WEIGHT * AVG_LIBC_THRUPUT;\n" SCORE_LINE);
    run(0, "sed -i 's/return 1/return -8/' lab/mm.c");
    expect_index("", "70");
    run(1, "sed -i 's/== -1/< 0/' lab/mdriver.c; bench lab --check-only");
    assert_stdout_has("mm_init reported failure");
}

TEST(below_the_heap_lies_what_lies_below_mdrivers)
{
    write_lab(STOCK, NULL);
    write_file("peer.c", "int main(void) { __builtin_printf(\"%zu\", "
                         "((unsigned long *)__builtin_malloc(20 << 20))[-1]); }\n");
    run(0, "cc -w peer.c -o peer\n"
           "sed -i \"s/return 1/return ((size_t *)mem_heap_lo())[-1] == $(./peer) ? 0 : -1/\" "
           "lab/mm.c");
    expect_index("", "70");
    need_32_bit();
    write_lab(STOCK, NULL);
    run(0, "sed -i 's/return 1/char *p = mem_heap_lo(); return (p[(((int *)p)[-1] \\& -8) - 8] \\& "
           "1) - 1/' lab/mm.c");
    expect_index("--bits 32", "70");
}

TEST(the_editions_have_their_floors_rounding_and_limits)
{
    write_lab(RANGES "#define MIN_SPEED 0\n#define MAX_SPEED 1\n#define ALT_GRADING\n", NULL);
    expect_index("", "50");
    write_lab(RANGES "#define MAX_HEAP_SIZE 4096\n#define REQ_SPACE .6\n", NULL);
    expect_index("--reference-kops 1", "0");
    run(0, "sed -i 's/REQ_SPACE .6/POINTS_FINAL 101/' lab/config.h; bench lab --reference-kops "
           "1" TIMED);
    assert_jq(".allocators[0].points", "71");
    write_lab(RANGES "#define MAX_DENSE_HEAP 4096\n", NULL);
    run(0, "echo 'char table[208];' >>lab/mm.c; bench lab --reference-kops 1 --time 0.001");
    assert_stdout_has("30.0 + 40.0 - 10.0 = 60/100");
    assert_stdout_has("also scores its emulated huge heap");
}

TEST(the_driver_shows_its_mean_and_which_constants_count)
{
    write_lab(RANGES "#define MAX_DENSE_HEAP 4096\n#define MAX_SPEED_RATIO .9\n",
              "p2 = UTIL_WEIGHT * MAX_SPEED_RATIO * ops / secs;\n" SCORE_LINE);
    run(0, "bench lab" CHECK " >a; echo 'tput_geom;' >>lab/mdriver.c; bench lab" CHECK
           " | jq -s . a -");
    assert_jq("map(.scoring | .mean, .static_limit)", "[\"total\",null,\"geometric\",null]");
    write_lab(LIST "#define UTIL_WEIGHT .6\n#define MAX_SPACE 1\n#define MAX_SPEED 1\n",
              "p1 = UTIL_WEIGHT / MAX_SPACE / MAX_SPEED;\n" SCORE_LINE);
    expect_index("", "70");
}

TEST(the_courses_reference_program_runs_once)
{
    write_lab(RANGES "#define MAX_HEAP_SIZE 4096\n#define REF_DRIVER \"./mdriver-ref\"\n", NULL);
    write_file("lab/mdriver-ref", "#!/bin/sh\ntrue <>/dev/zero && echo 2\n");
    run(0, "chmod +x lab/mdriver-ref; bench lab" TIMED);
    assert_jq(".scoring.reference_kops", "2");
    expect_index("", "70");
    assert_output_lacks("running the course's");
}

TEST(a_course_file_overrides_the_folder_and_options_override_it)
{
    write_lab(STOCK, NULL);
    write_file("lab/u.rep", "a 0 16\n");
    write_file("lab/course.ini",
               "[course]\nutil_weight = 80%  # of the index\nflags = -O1 -DCHUNKSIZE=64\n"
               "traces = t.rep\ntraces = u.rep\nmean = harmonic\npoints = 50\ntrace_points = 2\n");
    run(0, "cp lab/u.rep lab/traces; bench lab" TIMED " >a\n"
           "{ printf '\\xef\\xbb\\xbf'; sed 's/^/ /; s/util_weight /Util-Weight\\xc2\\xa0/; "
           "s/50/\"50\"/; "
           "s/$/ \\r\\n/' "
           "lab/course.ini; } >other.ini\n"
           "rm lab/course.ini; bench lab --course other.ini --mean total" TIMED " | jq -s . a -");
    assert_jq("map(.scoring.mean, (.allocators[0].points | round))",
              "[\"harmonic\",24,\"total\",24]");
    static const char *const cases[][2] = {
        {"util_wieght = 1",
         "course.ini:2: there is no key called util_wieght; the nearest are util_weight"},
        {"util_weight = 0,6", "course.ini:2: util_weight = 0,6: give a number from 0 to 1"},
        {"alignment = 12", "course.ini:2: alignment = 12: give a power of two"},
        {"rounding = odd", "course.ini:2: rounding = odd: give one of"},
        {"flags = -fplugin=x", "course.ini:2: -fplugin=x is not a flag"},
        {"points = 2", "course.ini:2: points was given at line 1 too"},
        {"edition", "course.ini:2: write a key"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_file("lab/course.ini", text_format("points = 1\n%s\n", cases[i][0]));
        assert_refused("bench lab", cases[i][1]);
    }
}

TEST(another_edition_is_named_only_on_evidence)
{
    write_lab(STOCK, NULL);
    run(0, "touch lab/pagemap.h; bench lab --check-only");
    run(1, "sed -i s/mm_/my_/ lab/mm.c; bench lab --check-only");
    assert_stdout_has("a few lines adapt it");
    assert_output_lacks("MIT");
}

TEST(the_adapter_in_the_manual_works)
{
    run(0, "block() { awk -v n=$1 '/^```/ { on = /^```c/ && ++i == n; next } on' "
           "$SOURCE/docs/plugins.md; }\n"
           "block 1 >mine.c; block 2 >adapt.c; printf 'a 0 20\\nr 0 50\\n' >t.rep\n"
           "bench adapt.c -f t.rep --check-only --heap-check >&2; bench explain adapt.c -f t.rep "
           "--json");
    assert_jq("[.parts[] | select(.kind == \"tags\" or .kind == \"free\") | .bytes]", "[16,48]");
}
