/* `check` and `explain`. */
#include "support.h"
#include "util/text.h"

#define LAB "$SOURCE/traces/lab/"
#define SKELETON                                                                                   \
    "#define mm_realloc sound_realloc\n#include \"" SOURCE_DIR                                     \
    "/include/skeleton.c\"\n#undef mm_realloc\n"

static void expect_shrunk(const char *bug, const char *kind, const char *requests)
{
    write_buggy("bad.c", bug);
    run(1, "bench check bad.c -f long.rep -o small.rep");
    assert_stdout_has(text_format(": %s on long.rep", kind));
    run(0, "tail -n +5 small.rep | xargs");
    assert_stdout_has(requests);
    run(1, "bench bad.c -f small.rep --bits 64 --heap-check --json");
    assert_jq(".allocators[0].traces[0].fault.kind", kind);
}

TEST(a_given_fault_is_shrunk_in_requests_and_sizes)
{
    run(0, "(bench trace generate churn count=300 max=500 realloc=0 | tail -n +5; printf 'a 900 "
           "30\\na 901 777\\nr 900 400\\n') >long.rep");
    expect_shrunk("CRASH", "crash", "a 0 777\n");
    expect_shrunk("OVERLAP", "overlap", "a 0 1 a 1 777\n");
    expect_shrunk("CORRUPT_LEFTOVER", "corrupt", "a 0 4 a 1 777\n");
    expect_shrunk("REALLOC_DATA", "realloc-data", "a 0 1 r 0 1\n");
    expect_shrunk("HEAP_CHECK", "heap-check", "a 0 777\n");
    assert_refused("bench check bad.c -f long.rep -o ./long.rep", "would overwrite an input");
}

TEST(blocks_that_only_fill_the_heap_become_one)
{
    write_file("mm.c", SKELETON "void *mm_realloc(void *p, size_t n)\n"
                                "{ return mem_heapsize() > 9000 ? NULL : sound_realloc(p, n); }\n");
    run(1, "(seq -f 'a %%g 16' 500; echo r 1 8) >long.rep; bench check mm.c -f long.rep");
    assert_stdout_has("Shrunk to 2 requests");
}

TEST(a_hang_is_shrunk)
{
    write_file("long.rep", TRIGGER_TRACE);
    write_buggy("bad.c", "HANG");
    run(1, "bench check bad.c -f long.rep");
    assert_stdout_has("Shrunk to 1 request, saved as fault.rep:\n    a 0 777\n");
    assert_stdout_has("did not return within 3 s");
}

TEST(a_fault_that_the_labs_traces_miss_is_found)
{
    write_file(
        "mm.c", SKELETON
        "void *mm_realloc(void *p, size_t n)\n"
        "{ return p && n && n < *header_of(p) / 2 ? (char *)p + 16 : sound_realloc(p, n); }\n");
    run(0, "bench mm.c --heap-limit 2G --check-only; echo kept >fault.rep");
    run(1, "bench check mm.c");
    assert_stdout_has("Shrunk to 2 requests, saved as fault-2.rep");
    run(0, "grep -x kept fault.rep");
}

TEST(only_the_contract_is_held_against_an_allocator)
{
    write_file("mm.c",
               "#define mm_free sound_free\n#define mm_malloc sound_malloc\n#include \"" SOURCE_DIR
               "/include/skeleton.c\"\n"
               "#undef mm_free\n#undef mm_malloc\n#include <assert.h>\n"
               "void *mm_malloc(size_t n) { assert(n); return sound_malloc(n); }\n"
               "void mm_free(void *p) { assert(p); }\nvoid mm_checkheap(int verbose) { "
               "assert(!\"stale\"); }\n");
    run(0, "bench check mm.c");
    assert_stdout_has("that filled the heap");
    assert_stderr_has("mm_checkheap is not used");
    run(1, "bench check mm.c --scoring cmu2013");
    assert_stdout_has("    f -1\n");
}

TEST(a_labs_own_checker_is_called)
{
    write_file(
        "mm.c",
        "#include \"" SOURCE_DIR
        "/include/skeleton.c\"\nint mm_check(void) { return mem_heapsize() > 9000 ? -1 : 0; }\n");
    run(1, "bench check mm.c");
    assert_stdout_has("the allocator's own mm_check objected");
}

TEST(sound_allocators_pass)
{
    run(0, "for name in seglist_realloc quickfit glibc; do bench check $name; done; test ! -e "
           "fault.rep");
    assert_stdout_has("nor from its own mm_verify");
}

TEST(every_account_adds_up_to_the_heap)
{
    run(0, "bench trace generate churn count=2000 -o t.rep\n"
           "cp $SOURCE/include/skeleton.c .; bench --all skeleton.c -f t.rep --check-only -o all "
           ">/dev/null\n"
           "for name in $(jq -r '.allocators[] | .id // .path' all/results.json); do (cd all; "
           "bench explain $name -f ../t.rep --json); done |"
           "jq -s --slurpfile all all/results.json '[., $all[0].allocators] | transpose'");
    assert_jq("all(([.[0].parts[].bytes] | add) == .[1].traces[0].heap_bytes and (.[0].parts | "
              "all(.bytes >= 0 and .bytes != null)) and "
              ".[0].basis == (if .[1].id then \"walker\" else \"addresses\" end))",
              "true");
}

TEST(addresses_alone_give_overhead_and_holes)
{
    write_file("t.rep", "a 0 16\na 1 1008\na 2 16\nf 1\na 3 2000\nf 3\na 4 512\n");
    run(0, "bench explain $SOURCE/include/skeleton.c -f t.rep --json");
    assert_jq("[.parts[] | [.kind, .bytes]]", "[[\"payload\",2032],[\"overhead\",32],[\"holes\","
                                              "1040],[\"top\",0],[\"later-growth\",528]]");
    assert_jq("[.largest_loss, .peak_line, (.needless_growths[] | [.min_size, .first_line])]",
              "[\"holes\",5,[512,7]]");
}

TEST(seglists_losses_are_explained)
{
    run(0, "bench explain seglist -f " LAB "binary-bal.rep -o out | xargs -d '\\n'");
    assert_stdout_has(
        "The largest loss is free blocks: 43.5% of the heap. It costs 25.4 index points");
    assert_stdout_has("254 malloc requests for 512 bytes grew the heap");
    assert_stdout_has("Try keeping small and large blocks apart");
    run(0, "xmllint --noout out/{timeline,heapmap}.svg; test -s out/timeline.png -a -s "
           "out/heapmap.png");
    run(0, "bench explain seglist -f " LAB "realloc-bal.rep --json");
    assert_jq("[.reallocs.moves, .reallocs.copied_bytes, (.summary | test(\"growing a block where "
              "it is\"))]",
              "[4799,1476095616,true]");
    run(0, "bench explain seglist -f <(echo a 0 1) -o out");
}

TEST(explain_refuses_what_it_cannot_account_for)
{
    write_file("t.rep", TRIGGER_TRACE);
    write_buggy("bad.c", "CRASH");
    run(1, "bench explain bad.c -f t.rep");
    assert_stderr_has("bad on t.rep: crash");
}

TEST(a_refused_mem_sbrk_excuses_no_later_fault)
{
    write_file("mm.c", "#include \"memlib.h\"\nstatic char *arena;\n"
                       "int mm_init(void) { if ((arena = mem_sbrk(64 << 20)) == (char *)-1) "
                       "arena = mem_sbrk(8 << 20); return 0; }\n"
                       "void *mm_malloc(size_t n) { return arena; }\nvoid mm_free(void *p) {}\n"
                       "void *mm_realloc(void *p, size_t n) { return arena; }\n");
    run(1, "bench check mm.c");
    assert_stdout_has(": overlap on");
    assert_output_lacks("The heap was full");
}

TEST(check_vouches_for_nothing_when_no_trace_finishes)
{
    write_file("greedy.c",
               "#include \"memlib.h\"\nvoid mm_free(void *p) {}\n"
               "int mm_init(void) { return mem_sbrk(64 << 20) == (void *)-1 ? -1 : 0; }\n"
               "void *mm_malloc(size_t n) { return 0; }\n");
    run(1, "bench check greedy.c");
    assert_stdout_has("The heap was full");
    write_buggy("slow.c", "CRAWL");
    run(1, "bench check slow.c -f " LAB "binary-bal.rep --timeout 0.2");
    assert_stdout_has(": timeout on binary-bal.rep");
}

TEST(a_heap_that_the_courses_own_trace_fills_is_a_fault)
{
    write_file("lab/config.h", "#define DEFAULT_TRACEFILES \"t.rep\"\n");
    run(0, "cp $SOURCE/include/skeleton.c lab/mm.c; cp " LAB "realloc-bal.rep lab/t.rep");
    run(1, "bench check lab");
    assert_stdout_has(": null on t.rep");
    assert_stdout_has("The heap was full");
    run(0, "cp lab/mm.c bare.c; bench check bare.c");
    assert_stdout_has("of the lab suite, so a plain run gives it no score");
}

static void check_with_checker(const char *checker)
{
    write_file("mm.c", text_format("#include <stdbool.h>\n#include \"%s/include/skeleton.c\"\n%s\n",
                                   SOURCE_DIR, checker));
    run(0, "echo a 0 8 >t.rep; bench check mm.c -f t.rep");
}

TEST(only_a_checker_that_says_sound_is_vouched_for)
{
    check_with_checker("bool mm_checkheap(int line) { return true; }");
    assert_stdout_has("nor from its own mm_checkheap");
    const char *const others[][2] = {
        {"bool mm_checkheap(int line) { return false; }", "mm_checkheap is not used"},
        {"int mm_check(void) { return -1; }", "mm_check is not used"},
        {"int mm_check(void) { return 0; }", "gave one answer for every heap"},
        {"void mm_checkheap(int verbose) { puts(\"Bad prologue\"); }", "Something was printed"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        check_with_checker(others[i][0]);
        assert_output_lacks("nor from its own");
        i < 2 ? assert_stderr_has(others[i][1]) : assert_stdout_has(others[i][1]);
    }
    check_with_checker(others[0][0]);
    run(1, "bench mm.c -f t.rep --heap-check --bits 64");
    assert_stdout_has("it returned false");
}

TEST(check_says_when_shrinking_ran_out_of_time)
{
    write_file("mm.c", "#include \"memlib.h\"\nstatic int count;\nvoid mm_free(void *p) {}\n"
                       "int mm_init(void) { usleep(40000); return count = 0; }\n"
                       "void *mm_malloc(size_t n) { return ++count == 2000 ? 0 : mem_sbrk(8); }\n");
    run(1, "seq -f 'a %%g 8' 2000 >t.rep; bench check mm.c -f t.rep");
    assert_stdout_has(
        "Shrinking ran out of time after 20 s; to go on, check again with -f fault.rep");
}

TEST(check_takes_a_timeout_of_30_as_given)
{
    write_file("mm.c", "#define mm_malloc sound_malloc\n#include \"" SOURCE_DIR
                       "/include/skeleton.c\"\n#undef mm_malloc\n#include <time.h>\n"
                       "void *mm_malloc(size_t n) { if (n == 1234567) for (clock_t t = clock(); "
                       "clock() - t < 10000;); return "
                       "sound_malloc(n); }\n");
    run(0, "mkdir t; seq -f 'a %%g 1234567' 250 >t/t.rep; bench check mm.c -t t --heap-limit 400M "
           "--timeout 30");
    assert_stdout_has(", 0 that took too long");
}

TEST(a_loss_costs_no_more_points_than_the_scoring_has)
{
    run(0, "bench explain seglist -f " LAB "realloc-bal.rep --scoring cmu2020 --json");
    assert_jq("[.parts[].index_points | numbers] | [max <= 60, max > 0, min >= 0]",
              "[true,true,true]");
}
