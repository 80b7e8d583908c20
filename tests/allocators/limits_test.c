/* limits_test.c - size 0, NULL, sizes that overflow, full heaps and starting over. */
#include <limits.h>
#include <string.h>

#include "live.h"
#include "test.h"
#include "test_heap.h"

static void null_and_size_zero_leave_nothing_allocated(void)
{
    mm_free(NULL);
    mm_free(mm_malloc(0));
    mm_free(mm_realloc(NULL, 0));
    void *payload = mm_malloc(40);
    CHECK(payload);
    mm_free(mm_realloc(payload, 0));
    CHECK_SOUND();
    live_check_walk();
}

static void realloc_of_null_allocates(void)
{
    live_adopt(0, mm_realloc(NULL, 100), 100);
    live_check_walk();
    live_free_all();
}

static void refuse_sizes_up_to(size_t edge)
{
    for (size_t below = 0; below < 4400; below += below < 200 ? 1 : 50) {
        CHECK(!live_malloc(1, edge - below));
        CHECK(!live_realloc(0, edge - below));
    }
}

static void sizes_that_overflow_are_refused(void)
{
    CHECK(live_malloc(0, 100));
    refuse_sizes_up_to(SIZE_MAX);
    refuse_sizes_up_to(UINT32_MAX);
    refuse_sizes_up_to((size_t)INT_MAX + 100);
#if SIZE_MAX > UINT32_MAX
    refuse_sizes_up_to((size_t)UINT32_MAX + 100);
#endif
    live_free_all();
}

static void a_full_heap_refuses_until_blocks_are_freed(void)
{
    enum { SIZE = 2000 };
    live_start(LIVE_SLOTS * SIZE / 2);
    size_t count = 0;
    while (live_malloc(count, SIZE))
        CHECK(++count < LIVE_SLOTS);
    CHECK(count > LIVE_SLOTS / 4);
    for (size_t slot = 0; slot < count; slot++)
        CHECK(!live_realloc(slot, 10 * SIZE));
    live_check_walk();

    live_free_all();
    CHECK(live_malloc(0, count * SIZE / 2));
}

static void init_fails_or_works_in_a_heap_of_any_size(void)
{
    for (size_t limit_bytes = 0; limit_bytes < 8192; limit_bytes += 8 + limit_bytes / 16) {
        test_heap_reset(limit_bytes);
        if (mm_init() < 0)
            continue;
        CHECK_SOUND();
        CHECK(!mm_malloc(limit_bytes + 1));
        CHECK_SOUND();
    }
}

/* Leaves live and free blocks of many sizes behind, and notes where each block went. */
static void scatter_blocks(uintptr_t offsets[LIVE_SLOTS])
{
    for (size_t slot = 0; slot < LIVE_SLOTS; slot++) {
        CHECK(live_malloc(slot, 1 + slot * slot % 3000));
        offsets[slot] = (uintptr_t)live_payload(slot) - (uintptr_t)mem_heap_lo();
        if (slot % 3 == 2)
            live_free(slot - 1);
    }
}

static void init_forgets_the_previous_heap(void)
{
    uintptr_t first[LIVE_SLOTS], second[LIVE_SLOTS];
    scatter_blocks(first);
    live_start(TEST_HEAP_DEFAULT_BYTES);
    scatter_blocks(second);
    CHECK(memcmp(first, second, sizeof first) == 0);
}

#if SIZE_MAX > UINT32_MAX
static const size_t gib = (size_t)1 << 30;

/* An allocator may stop at 4 GiB or carry on; live.h catches one that wraps around. */
static void a_heap_that_may_pass_4_gib_stays_sound(void)
{
    live_start(6 * gib);
    size_t slot = 0;
    for (size_t size = gib; size >= 64; size /= 2)
        while (slot < LIVE_SLOTS && live_malloc(slot, size))
            slot++;
    CHECK(mem_heapsize() > 4 * gib - (1 << 20));
    live_check_walk();

    live_free_all();
    CHECK(live_malloc(0, gib + gib / 2));
}

static void realloc_towards_4_gib_stays_sound(void)
{
    live_start(6 * gib);
    for (size_t slot = 0; slot < 3; slot++)
        CHECK(live_malloc(slot, gib));
    CHECK(live_malloc(3, 1 << 20));
    live_realloc(3, gib + gib / 2);
    live_realloc(3, (size_t)INT_MAX + 1);
    live_free_all();
}
#endif

void limits_suite(void)
{
    RUN(null_and_size_zero_leave_nothing_allocated);
    RUN(realloc_of_null_allocates);
    RUN(sizes_that_overflow_are_refused);
    RUN(a_full_heap_refuses_until_blocks_are_freed);
    RUN(init_fails_or_works_in_a_heap_of_any_size);
    RUN(init_forgets_the_previous_heap);
#if SIZE_MAX > UINT32_MAX
    RUN(a_heap_that_may_pass_4_gib_stays_sound);
    RUN(realloc_towards_4_gib_stays_sound);
#endif
}
