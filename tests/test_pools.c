/* Allocators that are given all their memory at once. */
#include "support.h"

#define POOLED "cp $FIXTURES/pooled.c .; "
#define ROW ".allocators[0].traces[0]"

/* Blocks of 112 and 208 bytes, and then one of 304 that fits no hole: 624 in all. */
#define TIGHT "printf 'a 0 100\\na 1 200\\nf 0\\na 2 296\\n' >t.rep; "

TEST(the_smallest_pool_is_found_to_16_bytes)
{
    run(0, POOLED TIGHT "bench pooled.c -f t.rep --latency --json");
    assert_jq(
        "[.allocators[0] | .util_basis, .perf_index, .kops > 0, (.latency | length), (.traces[0] | "
        ".heap_bytes, (.util * 624 | round), .lucky_pool_bytes, .larger_pools > 24)]",
        "[\"pool\",null,true,2,624,496,null,true]");
    run(0, "bench pooled.c -f t.rep --check-only --pool 624 --json");
    assert_jq("[" ROW " | .valid, .heap_bytes, .util]", "[true,null,null]");
    run(1, "bench pooled.c -f t.rep --check-only --bits 64 --pool 608");
    assert_stdout_has("mm_malloc returned NULL. The pool had 608 bytes.");
    assert_stdout_has("--pool 608 --gdb 3");
    assert_refused("bench seglist --pool 1M", "--pool is for an allocator with mm_init_pool");
    assert_refused("bench try pooled.c -- true", "needs a pool");
}

/* It needs 624 bytes: 624 serves, 640 to 672 do not, and from 688 on all do. */
TEST(a_pool_that_serves_by_luck_is_not_the_answer)
{
    run(0, POOLED TIGHT "bench pooled.c@MOODY=1 -f t.rep --check-only --pool 624");
    run(0, "bench pooled.c@MOODY=1 -f t.rep --check-only --json");
    assert_jq("[" ROW " | .heap_bytes, .lucky_pool_bytes]", "[688,624]");
    run(1, "bench pooled.c@MOODY=1 -f t.rep --check-only --bits 64 --pool 672");
}

TEST(a_pool_works_at_32_bit_and_without_realloc)
{
    need_32_bit();
    run(0, POOLED "bench trace generate churn count=400 live=20 max=500 realloc=30 -o t.rep\n"
                  "bench pooled.c -f t.rep --bits 32 --work -o out --json");
    assert_jq("[" ROW " | .valid, .emulated, .work > 0]", "[true,[\"realloc\"],true]");
    run(0, "bench gate out/results.json --check-only; bench plot out/results.json -o out");
    run(1, "sed -i '/room/s/8 + /16 + /' pooled.c; bench gate out/results.json --check-only");
    assert_stdout_has("points of utilization on t.rep");
}

TEST(check_and_explain_take_a_pool)
{
    run(0, POOLED TIGHT
        "bench check pooled.c -f t.rep; bench explain pooled.c -f t.rep | tr '\\n' ' '");
    assert_stdout_has("With 16 bytes less, request 3 fails: a malloc of 296 bytes, at line 4.");
    assert_output_lacks("index points");
    run(1, "sed -i '/room/s/size + 7/size/' pooled.c; bench check pooled.c -f t.rep >said || cat "
           "said; false");
    assert_stdout_has("Suspects: pooled.c:");
    run(1, "eval \"$(sed -n 's/ *Reproduce: //p' said)\"");
    assert_stdout_has("The pool had");
}

TEST(an_mm_init_that_takes_the_whole_heap_is_pointed_to_the_pool_interface)
{
    run(0, POOLED TIGHT
        "(cat pooled.c; echo '#include \"memlib.h\"'\n"
        "echo 'int mm_init(void) { return mm_init_pool(mem_sbrk(1 << 20), 1 << 20); }') >whole.c\n"
        "bench whole.c -f t.rep -o out");
    assert_stdout_has("whole takes 1 MiB in mm_init and never more");
    run(0, "cat out/results.json");
    assert_jq("[.allocators[0] | .util, .perf_index, .fixed_heap_bytes]", "[null,null,1048576]");
    assert_refused("bench explain whole.c -f t.rep", "give it mm_init_pool");
    run(0, "bench explain seglist -f t.rep");
    run(0, "bench whole.c -f t.rep --scoring csapp --check-only --json");
    assert_jq(".allocators[0].util * 1048576 | round", "496");
    run(0, "bench $FIXTURES/tagged.c seglist -f t.rep --check-only --json");
    assert_jq("[.allocators[] | .fixed_heap_bytes, .util > 0]", "[null,true,null,true]");
}
