/* workload_test.c - random workloads, heavy in realloc, under all the checks of live.h. */
#include "live.h"
#include "test.h"
#include "test_heap.h"

enum { REQUEST_COUNT = 3000, WALK_INTERVAL = 50 };

/* From 1 to 2^max_bits, with every power of two about as likely. */
static size_t random_size(size_t max_bits)
{
    return 1 + live_random((size_t)2 << live_random(max_bits));
}

static bool random_request(size_t slot, size_t max_bits)
{
    if (!live_payload(slot))
        return live_malloc(slot, random_size(max_bits));
    switch (live_random(3)) {
    case 0:
        return live_realloc(slot, live_size(slot) + live_random(300));
    case 1:
        return live_realloc(slot, random_size(max_bits));
    default:
        live_free(slot);
        return true;
    }
}

/* Returns how many requests the allocator refused. */
static size_t run_workload(size_t slot_count, size_t max_bits)
{
    size_t refused = 0;
    for (size_t i = 0; i < REQUEST_COUNT; i++) {
        refused += !random_request(live_random(slot_count), max_bits);
        if (i % WALK_INTERVAL == 0)
            live_check_walk();
    }
    live_free_all();
    return refused;
}

static void small_blocks_stay_intact(void) { CHECK(run_workload(LIVE_SLOTS, 7) == 0); }
static void mixed_blocks_stay_intact(void) { CHECK(run_workload(LIVE_SLOTS, 16) == 0); }

/* The most wasteful variants fill the heap. */
static void large_blocks_stay_intact(void) { CHECK(run_workload(12, 19) < REQUEST_COUNT / 2); }

/* In a young heap with few blocks, most requests involve one of its ends. */
static void a_few_blocks_stay_intact(void)
{
    for (size_t slot_count = 2; slot_count <= 8; slot_count += 2) {
        live_start(TEST_HEAP_DEFAULT_BYTES);
        CHECK(run_workload(slot_count, 13) == 0);
    }
}

static void blocks_stay_intact_while_the_heap_keeps_filling_up(void)
{
    live_start(64 << 10);
    size_t refused = run_workload(LIVE_SLOTS, 14);
    CHECK(refused > 0 && refused < REQUEST_COUNT / 2);
}

static void freed_space_is_used_again(void)
{
    enum { SIZE = 1000 };
    for (size_t round = 0; round < 20; round++) {
        for (size_t slot = 0; slot < 50; slot++)
            CHECK(live_malloc(slot, SIZE));
        live_free_all();
    }
    CHECK(mem_heapsize() < 2 * 50 * SIZE);
}

void workload_suite(void)
{
    RUN(small_blocks_stay_intact);
    RUN(mixed_blocks_stay_intact);
    RUN(large_blocks_stay_intact);
    RUN(a_few_blocks_stay_intact);
    RUN(blocks_stay_intact_while_the_heap_keeps_filling_up);
    RUN(freed_space_is_used_again);
}
