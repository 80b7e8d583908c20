#include "live.h"

#include <string.h>

#include "test.h"
#include "test_heap.h"

#pragma weak mm_usable_size

enum {
    PATTERN_BYTES = 128 << 10, /* of a larger block, only this much is patterned */
    PATTERN_COUNT = 4096,
};

static struct live {
    unsigned char *payload;
    size_t size;
    const unsigned char *pattern;
} table[LIVE_MAX_SLOTS];

static size_t slot_limit; /* every slot from here on is empty */

size_t live_random(size_t bound)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (size_t)(state >> 32) % bound;
}

/* Patterns are windows on one run of noise, so they differ by both block and offset. */
static const unsigned char *pick_pattern(void)
{
    static unsigned char noise[PATTERN_BYTES + PATTERN_COUNT];
    static bool ready;
    for (size_t i = 0; !ready && i < sizeof noise; i++)
        noise[i] = (unsigned char)live_random(256);
    ready = true;
    return noise + live_random(PATTERN_COUNT);
}

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

static bool holds_pattern(const void *payload, const struct live *block, size_t bytes)
{
    return memcmp(payload, block->pattern, smaller(bytes, PATTERN_BYTES)) == 0;
}

static bool contains(const void *outer, size_t outer_bytes, const void *inner, size_t inner_bytes)
{
    uintptr_t offset = (uintptr_t)inner - (uintptr_t)outer;
    return offset < outer_bytes && inner_bytes <= outer_bytes - offset;
}

static bool overlaps_a_live_block(const void *payload, size_t size)
{
    for (const struct live *b = table; b < table + slot_limit; b++)
        if (contains(payload, size, b->payload, 1) || contains(b->payload, b->size, payload, 1))
            return true;
    return false;
}

void live_start(size_t heap_limit_bytes)
{
    memset(table, 0, sizeof table);
    slot_limit = 0;
    test_heap_reset(heap_limit_bytes);
    CHECK(mm_init() >= 0);
    CHECK_SOUND();
}

void live_adopt(size_t slot, void *payload, size_t size)
{
    CHECK(!table[slot].payload);
    CHECK(payload && (uintptr_t)payload % MM_ALIGN == 0);
    CHECK(!mm_usable_size || mm_usable_size(payload) >= size);
    CHECK(contains(mem_heap_lo(), mem_heapsize(), payload, size));
    CHECK(!overlaps_a_live_block(payload, size));
    table[slot] = (struct live){payload, size, pick_pattern()};
    if (slot >= slot_limit)
        slot_limit = slot + 1;
    memcpy(payload, table[slot].pattern, smaller(size, PATTERN_BYTES));
}

void *live_malloc(size_t slot, size_t size)
{
    void *payload = mm_malloc(size);
    if (payload)
        live_adopt(slot, payload, size);
    CHECK_SOUND();
    return payload;
}

void *live_realloc(size_t slot, size_t size)
{
    struct live old = table[slot];
    CHECK(old.payload && holds_pattern(old.payload, &old, old.size));
    void *payload = mm_realloc(old.payload, size);
    if (payload) {
        CHECK(holds_pattern(payload, &old, smaller(old.size, size)));
        table[slot] = (struct live){0};
        live_adopt(slot, payload, size);
    } else {
        CHECK(holds_pattern(old.payload, &old, old.size));
    }
    CHECK_SOUND();
    return payload;
}

void live_free(size_t slot)
{
    struct live old = table[slot];
    CHECK(old.payload && holds_pattern(old.payload, &old, old.size));
    mm_free(old.payload);
    table[slot] = (struct live){0};
    CHECK_SOUND();
}

void live_free_all(void)
{
    for (size_t slot = 0; slot < slot_limit; slot++)
        if (table[slot].payload)
            live_free(slot);
    live_check_walk();
}

void *live_payload(size_t slot) { return table[slot].payload; }
size_t live_size(size_t slot) { return table[slot].size; }

struct walk {
    uintptr_t reached;
    size_t used_count;
};

static void visit(const struct mm_block *block, void *context)
{
    struct walk *walk = context;
    CHECK((uintptr_t)block->start >= walk->reached);
    CHECK(contains(mem_heap_lo(), mem_heapsize(), block->start, block->bytes));
    CHECK(block->bytes > 0 && block->tag_bytes <= block->bytes);
    walk->reached = (uintptr_t)block->start + block->bytes;
    walk->used_count += block->used;

    size_t held = 0;
    for (const struct live *b = table; b < table + slot_limit; b++) {
        if (contains(block->start, block->bytes, b->payload, b->size)) {
            CHECK(b->size <= block->bytes - block->tag_bytes);
            held++;
        }
    }
    CHECK(held == (block->used ? 1 : 0));
}

void live_check_walk(void)
{
    struct walk walk = {0};
    mm_walk(visit, &walk);
    size_t live_count = 0;
    for (size_t slot = 0; slot < slot_limit; slot++)
        live_count += table[slot].payload != NULL;
    CHECK(walk.used_count == live_count);
}
