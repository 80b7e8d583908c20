/* checker_test.c - mm_verify on damaged heaps: first for any layout, then rule by rule for the
 * layouts of common/block.h and common/lists.h. */
#include <string.h>

#include "damage.h"
#include "live.h"
#include "test.h"
#include "test_heap.h"

enum { ROW_LENGTH = 7 };

/* Live blocks side by side, of which 1 and then 3 have been freed. */
static uint32_t *row[ROW_LENGTH];

static void make_row(size_t size)
{
    for (size_t i = 0; i < ROW_LENGTH; i++) {
        row[i] = live_malloc(i, size);
        CHECK(row[i]);
    }
    live_free(1);
    live_free(3);
}

static void a_heap_overwritten_with_any_byte_is_reported(void)
{
    static const unsigned char fills[] = {0x00, 0x01, 0x10, 0xff};
    for (size_t i = 0; i < COUNT(fills); i++) {
        live_start(TEST_HEAP_DEFAULT_BYTES);
        make_row(1000);
        memset(mem_heap_lo(), fills[i], mem_heapsize());
        CHECK(mm_verify());
    }
}

static void damage_to_single_words_is_survived_and_often_reported(void)
{
    make_row(40);
    CHECK(damage_each_word(mem_heap_lo(), mem_heapsize()) >= ROW_LENGTH);
}

void checker_suite(void)
{
    RUN(a_heap_overwritten_with_any_byte_is_reported);
    RUN(damage_to_single_words_is_survived_and_often_reported);
}

/* A block with a payload of 16 bytes, in words from that payload. */
enum { PAYLOAD_BYTES = 16, BLOCK_BYTES = 24, HEADER = -1, NEXT = 0, PREV = 1, FOOTER = 4 };
enum { USED = 1, RESERVED = 2 };

static void set_tags(uint32_t *payload, uint32_t tag) { payload[HEADER] = payload[FOOTER] = tag; }

static void damaged_markers_are_named(void)
{
    make_row(PAYLOAD_BYTES);
    uint32_t *heap_end = (uint32_t *)((char *)mem_heap_hi() + 1);
    damage(&row[0][HEADER - 1], 0, "the start marker is damaged");
    damage(&heap_end[HEADER], USED | RESERVED, "the end marker is damaged");
}

static void damaged_tags_are_named(void)
{
    make_row(PAYLOAD_BYTES);
    damage(&row[2][HEADER], 8 | USED, "a block is smaller than the minimum");
    damage(&row[2][HEADER], 0xfffffff8 | USED, "a block runs past the end of the heap");
    damage(&row[2][FOOTER], BLOCK_BYTES, "a block's header and footer differ");
    set_tags(row[2], BLOCK_BYTES | USED | 4);
    CHECK_BROKEN("a block has an unknown flag");
}

static void unmerged_neighbours_are_named(void)
{
    make_row(PAYLOAD_BYTES);
    set_tags(row[2], BLOCK_BYTES);
    CHECK_BROKEN("two free blocks were not merged");
}

void tags_suite(void)
{
    RUN(damaged_markers_are_named);
    RUN(damaged_tags_are_named);
    RUN(unmerged_neighbours_are_named);
}

static void stray_links_are_named(void)
{
    make_row(PAYLOAD_BYTES);
    const char *stray = "a free-list link does not point at a block";
    damage(&row[3][NEXT], 8, stray);
    damage(&row[3][NEXT], offset_of(row[1]) + 4, stray);
    damage(&row[3][NEXT], (uint32_t)mem_heapsize(), stray);
    damage(&row[3][NEXT], offset_of(row[2]), "a listed block is not available");
}

static void cycles_and_wrong_back_links_are_named(void)
{
    make_row(PAYLOAD_BYTES);
    damage(&row[3][NEXT], offset_of(row[3]), "a free list's links disagree");
    damage(&row[1][PREV], offset_of(row[1]), "a free list's links disagree");
}

static void an_unlisted_free_block_is_named(void)
{
    make_row(PAYLOAD_BYTES);
    set_tags(row[5], BLOCK_BYTES);
    CHECK_BROKEN("the free lists do not hold exactly the available blocks");
}

void links_suite(void)
{
    RUN(stray_links_are_named);
    RUN(cycles_and_wrong_back_links_are_named);
    RUN(an_unlisted_free_block_is_named);
}

static void a_list_emptied_behind_the_bitmap_is_named(void)
{
    make_row(PAYLOAD_BYTES);
    set_tags(row[1], BLOCK_BYTES | USED);
    set_tags(row[3], BLOCK_BYTES | USED);
    uint32_t *heads = mem_heap_lo();
    heads[1] = 0; /* sizes from 17 to 32 */
    CHECK_BROKEN("the bitmap of occupied lists is wrong");
}

void heads_suite(void) { RUN(a_list_emptied_behind_the_bitmap_is_named); }

static void a_list_out_of_address_order_is_named(void)
{
    make_row(PAYLOAD_BYTES);
    uint32_t *head = mem_heap_lo();
    *head = offset_of(row[3]);
    row[3][PREV] = 0;
    row[3][NEXT] = offset_of(row[1]);
    row[1][PREV] = offset_of(row[3]);
    CHECK_BROKEN("a free list is out of order");
}

void order_suite(void) { RUN(a_list_out_of_address_order_is_named); }
