/* policy_test.c - the one decision that sets each variant apart from its family. */
#include <string.h>

#include "live.h"
#include "test.h"
#include "test_heap.h"

enum { TAG_BYTES = 8, BUFFER_BYTES = 128, RESERVED = 2 };

/* Slots. The first three are in address order. */
enum { MEDIUM, SMALL, LARGE, FENCES, OTHER = FENCES + 3 };

static char *holes[LARGE + 1];

/* Three free blocks of one size class, kept apart by live ones, and the only free space that holds
 * 64 bytes. They are freed from `first` upward, wrapping around. */
static void make_holes(size_t first)
{
    static const size_t sizes[] = {[MEDIUM] = 72, [SMALL] = 64, [LARGE] = 80};
    CHECK(live_malloc(OTHER, 1000));
    live_free(OTHER);
    for (size_t slot = 0; slot < COUNT(holes); slot++) {
        holes[slot] = live_malloc(slot, sizes[slot]);
        CHECK(live_malloc(FENCES + slot, 64));
    }
    char *heap_end = (char *)mem_heap_hi() + 1;
    CHECK(live_malloc(OTHER + 1, (size_t)(heap_end - holes[LARGE]) - 160 - TAG_BYTES));
    for (size_t i = 0; i < COUNT(holes); i++)
        live_free((first + i) % COUNT(holes));
}

static void takes_hole_whatever_the_order_of_frees(size_t expected)
{
    for (size_t first = 0; first < COUNT(holes); first++) {
        live_start(TEST_HEAP_DEFAULT_BYTES);
        make_holes(first);
        CHECK(live_malloc(OTHER, 64) == holes[expected]);
    }
}

static void the_smallest_fit_is_taken(void) { takes_hole_whatever_the_order_of_frees(SMALL); }
static void the_largest_fit_is_taken(void) { takes_hole_whatever_the_order_of_frees(LARGE); }
static void the_lowest_fit_is_taken(void) { takes_hole_whatever_the_order_of_frees(MEDIUM); }

static void a_search_resumes_at_the_last_fit(void)
{
    make_holes(MEDIUM);
    CHECK(live_malloc(LARGE, 80) == holes[LARGE]);
    live_free(LARGE);
    CHECK(live_malloc(OTHER, 64) == holes[LARGE]);
}

static void neighbours_merge_only_when_a_search_fails(void)
{
    make_holes(MEDIUM);
    char *fence = live_payload(FENCES + MEDIUM);
    live_free(FENCES + MEDIUM);
    CHECK(live_malloc(MEDIUM, 80) == holes[LARGE]);
    CHECK(live_malloc(OTHER, 200) == holes[MEDIUM] && holes[MEDIUM] + 200 > fence);
}

static void realloc_within_the_block_needs_no_buffer(void)
{
    make_holes(MEDIUM);
    char *payload = live_malloc(LARGE, 73);
    CHECK(live_realloc(LARGE, 80) == payload);
}

static void realloc_reserves_nothing(void)
{
    char *payload = live_malloc(SMALL, 1000);
    CHECK(live_realloc(SMALL, 1000 - BUFFER_BYTES) == payload);
    CHECK(live_malloc(MEDIUM, 1000) == payload - 1000 - TAG_BYTES);
    CHECK(live_realloc(MEDIUM, 1000 - BUFFER_BYTES));
    CHECK(!(((uint32_t *)payload)[-1] & RESERVED));
}

static void a_large_block_takes_the_low_end(void)
{
    char *first = live_malloc(SMALL, 1000);
    CHECK(live_malloc(MEDIUM, 1000) == first + 1000 + TAG_BYTES);
}

static void realloc_slides_into_a_free_predecessor(void)
{
    make_holes(MEDIUM);
    CHECK(live_realloc(FENCES + SMALL, 65) == holes[SMALL]);
}

bool policy_suite(const char *variant)
{
    static const struct {
        const char *variant;
        void (*test)(void);
    } policies[] = {
        {"best", the_smallest_fit_is_taken},
        {"sorted", the_smallest_fit_is_taken},
        {"worst", the_largest_fit_is_taken},
        {"addr", the_lowest_fit_is_taken},
        {"next", a_search_resumes_at_the_last_fit},
        {"deferred", neighbours_merge_only_when_a_search_fails},
        {"nobuffer", realloc_within_the_block_needs_no_buffer},
        {"notag", realloc_reserves_nothing},
        {"lowsplit", a_large_block_takes_the_low_end},
        {"prev", realloc_slides_into_a_free_predecessor},
    };
    for (size_t i = 0; i < COUNT(policies); i++) {
        if (strcmp(policies[i].variant, variant) == 0) {
            test_run(variant, policies[i].test);
            return true;
        }
    }
    return false;
}
