/* extras_test.c - mm_calloc and mm_memalign, for an allocator that defines them. */
#include "live.h"
#include "test.h"

#pragma weak mm_calloc
#pragma weak mm_memalign

/* Frees a random slot, so that new blocks come from recycled space, and returns it. */
static size_t vacate_slot(void)
{
    size_t slot = live_random(LIVE_SLOTS);
    if (live_payload(slot))
        live_free(slot);
    return slot;
}

static void calloc_zeroes_new_and_recycled_space(void)
{
    for (int i = 0; i < 1000; i++) {
        size_t slot = vacate_slot();
        size_t count = 1 + live_random(40), size = 1 + live_random(i % 50 ? 40 : 20000);
        unsigned char *payload = mm_calloc(count, size);
        CHECK(payload);
        for (size_t at = 0; at < count * size; at++)
            CHECK(payload[at] == 0);
        live_adopt(slot, payload, count * size);
    }
    live_free_all();
}

static void calloc_handles_products_that_overflow_or_are_zero(void)
{
    CHECK(!mm_calloc(SIZE_MAX / 2 + 2, 2));
    CHECK(!mm_calloc(SIZE_MAX, SIZE_MAX));
    CHECK(!mm_calloc(0x10001, 0x10000));
    mm_free(mm_calloc(0, SIZE_MAX));
    mm_free(mm_calloc(SIZE_MAX, 0));
    CHECK_SOUND();
    live_check_walk();
}

static void memalign_gives_aligned_blocks_that_realloc_and_free_accept(void)
{
    for (int i = 0; i < 1000; i++) {
        size_t slot = vacate_slot();
        size_t alignment = (size_t)1 << live_random(13), size = 1 + live_random(1000);
        void *payload = mm_memalign(alignment, size);
        CHECK((uintptr_t)payload % alignment == 0);
        live_adopt(slot, payload, size);
        CHECK_SOUND();
        if (i % 4 == 0)
            CHECK(live_realloc(slot, 1 + live_random(2000)));
    }
    live_check_walk();
    live_free_all();
}

static void memalign_refuses_sizes_that_overflow(void)
{
    CHECK(!mm_memalign(64, SIZE_MAX - 32));
    CHECK(!mm_memalign(4096, UINT32_MAX - 2048));
    CHECK(!mm_memalign(SIZE_MAX / 2 + 1, SIZE_MAX / 2 + 1));
    CHECK_SOUND();
    live_check_walk();
}

void extras_suite(void)
{
    if (mm_calloc) {
        RUN(calloc_zeroes_new_and_recycled_space);
        RUN(calloc_handles_products_that_overflow_or_are_zero);
    }
    if (mm_memalign) {
        RUN(memalign_gives_aligned_blocks_that_realloc_and_free_accept);
        RUN(memalign_refuses_sizes_that_overflow);
    }
}
