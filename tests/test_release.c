/* The bundled allocators at 16 bytes, and pages that go back to the system. */
#include "support.h"

#define BULKY                                                                                      \
    "cc -w $FIXTURES/bulky.c -o bulky; "                                                           \
    "LD_PRELOAD=$BUILD/lib/malloc-bench/allocators/adapted/quickfit.so ./bulky "

TEST(every_bundled_allocator_is_scored_at_16_bytes)
{
    run(0, "bench trace generate churn count=1500 live=100 max=9000 realloc=30 -o t.rep\n"
           "bench --all -f t.rep --scoring cmu2020 --reference-kops 9 --heap-check --time 0.001 "
           "--json");
    assert_jq(
        "[.allocators[] | select(.perf_index and (.build | endswith(\"-DMM_ALIGN=16\")))] | length",
        "17");
    need_32_bit();
    run(0, "bench quickfit explicit -f t.rep --scoring psu --bits 32 --check-only --work --json");
    assert_jq("[.allocators[] | .valid and .work > 0]", "[true,true]");
}

TEST(releasing_live_data_is_a_fault)
{
    run(1, "sed '/result/s/return/if (bytes == 777) mem_release(mem_heap_lo() + 16, 8); &/' "
           "$FIXTURES/tagged.c >mm.c\n"
           "printf 'a 0 40\\na 1 777\\nf 0\\n' >t.rep; bench mm.c -f t.rep --bits 64");
    assert_stdout_has("mm_malloc overwrote byte 8 of live block 0");
    assert_stdout_has("Suspects: mm.c:119, in mm_malloc");
}

TEST(quickfit_links_with_a_memlib_that_cannot_release)
{
    write_file("memlib.h", "#include <unistd.h>\nvoid *mem_sbrk(int);\n");
    write_file("main.c", "#include \"mm.h\"\n#include \"mm_extras.h\"\n#include <string.h>\n"
                         "static _Alignas(16) char heap[8 << 20], *end = heap;\n"
                         "void *mem_sbrk(int n) { return (end += n) - n; }\n"
                         "int main(void) { memset(heap, 1, sizeof heap); mm_init(); void *p = "
                         "mm_malloc(1 << 20); mm_malloc(8);\n"
                         "  mm_free(p); return ((char *)mm_calloc(2, 1 << 20))[1 << 20]; }\n");
    run(0,
        "cc -O2 -I. -I$SOURCE/include main.c $SOURCE/allocators/quickfit/mm.c -o driver; ./driver");
}

TEST(a_large_block_gives_its_pages_back)
{
    run(0, BULKY "drop");
    assert_jq("[.[0] < 8, .[1] >= 64]", "[true,true]");
    run(0, BULKY "sparse");
    assert_jq(".[1] < 32", "true");
}

/* Its last size is 58 MiB, after one of 38. */
TEST(a_block_that_moves_is_not_resident_twice)
{
    run(0, BULKY "grow");
    assert_jq(".[1] < 64", "true");
}

/* Each round writes 1,800 pages. */
TEST(a_loop_does_not_fault_its_pages_in_again_and_again)
{
    run(0, BULKY "loop");
    assert_jq(".[2] < 10", "true");
}

TEST(past_its_largest_heap_quickfit_fails_with_enomem) { run(0, BULKY "exhaust"); }
