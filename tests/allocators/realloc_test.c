/* realloc_test.c - seglist_realloc's buffer, growth in place and reservations. The lab's traces
 * never move or reserve a block, so their heap sizes say nothing about most of this. */
#include "live.h"
#include "test.h"
#include "test_heap.h"

enum { TAG_BYTES = 8, BUFFER_BYTES = 128, USED = 1, RESERVED = 2 };

/* Slots, named for their order in the heap that make_row() builds. */
enum { LOW, OWNER, NEXT, ABOVE, TOP, OTHER };
enum { ROW_BLOCK_BYTES = 1024, ROW_SIZE = ROW_BLOCK_BYTES - TAG_BYTES };

static uint32_t *header_of(void *payload) { return (uint32_t *)payload - 1; }
static uint32_t block_bytes(void *payload) { return *header_of(payload) & ~7u; }
static bool is_reserved(void *payload) { return *header_of(payload) & RESERVED; }

/* The request for which realloc's target is `bytes`. */
static size_t with_target(size_t bytes) { return bytes - BUFFER_BYTES - TAG_BYTES; }

static char *row[TOP + 1];

/* Five equal blocks that end the heap, with too little free space below them for another. */
static void make_row(void)
{
    CHECK(live_malloc(OTHER, COUNT(row) * ROW_BLOCK_BYTES - TAG_BYTES));
    live_free(OTHER);
    for (size_t slot = COUNT(row); slot-- > 0;)
        row[slot] = live_malloc(slot, ROW_SIZE);
    CHECK(row[TOP] == row[LOW] + TOP * ROW_BLOCK_BYTES);
    CHECK(row[TOP] + ROW_BLOCK_BYTES == (char *)mem_heap_hi() + 1);
}

static void reserve_next(void)
{
    CHECK(live_realloc(OWNER, with_target(ROW_BLOCK_BYTES)) == row[OWNER]);
    CHECK(is_reserved(row[NEXT]));
}

static void a_block_never_shrinks_and_reserves_only_when_slack_is_low(void)
{
    make_row();
    CHECK(live_realloc(OWNER, with_target(ROW_BLOCK_BYTES - 256)) == row[OWNER]);
    CHECK(block_bytes(row[OWNER]) == ROW_BLOCK_BYTES && !is_reserved(row[NEXT]));
    CHECK(live_realloc(OWNER, with_target(ROW_BLOCK_BYTES - 248)) == row[OWNER]);
    CHECK(is_reserved(row[NEXT]));
}

static void a_free_successor_is_absorbed_whole(void)
{
    make_row();
    live_free(NEXT);
    CHECK(live_realloc(OWNER, ROW_SIZE) == row[OWNER]);
    CHECK(block_bytes(row[OWNER]) == 2 * ROW_BLOCK_BYTES);
}

static void a_block_that_ends_the_heap_grows_with_it(void)
{
    make_row();
    CHECK(live_realloc(TOP, ROW_SIZE) == row[TOP]);
    CHECK(block_bytes(row[TOP]) == ROW_BLOCK_BYTES + 4096);

    live_free(TOP);
    size_t heap_bytes = mem_heapsize();
    CHECK(live_realloc(ABOVE, with_target(20000)) == row[ABOVE]);
    CHECK(mem_heapsize() - heap_bytes == 20000 - (2 * ROW_BLOCK_BYTES + 4096));
}

static void a_block_moves_when_its_small_free_successor_does_not_end_the_heap(void)
{
    make_row();
    live_free(NEXT);
    size_t heap_bytes = mem_heapsize();
    char *moved = live_realloc(OWNER, with_target(8000));
    CHECK(moved > row[TOP] && block_bytes(moved) == 8000);
    CHECK(mem_heapsize() - heap_bytes == 8000);
}

static void a_block_that_ends_a_full_heap_moves_into_free_space(void)
{
    make_row();
    live_free(OWNER);
    live_free(NEXT);
    test_heap_freeze();
    char *moved = live_realloc(TOP, ROW_SIZE);
    CHECK(moved > row[LOW] && moved < row[ABOVE]);
}

static void a_reservation_survives_free_and_keeps_malloc_out(void)
{
    make_row();
    reserve_next();
    live_free(NEXT);
    CHECK((char *)live_malloc(OTHER, ROW_SIZE) > row[TOP]);

    live_free(ABOVE);
    CHECK(block_bytes(row[NEXT]) == ROW_BLOCK_BYTES);
    CHECK(live_malloc(ABOVE, ROW_SIZE) == row[ABOVE]);
}

static void a_reserved_block_stays_reserved_when_it_grows(void)
{
    make_row();
    reserve_next();
    live_free(ABOVE);
    CHECK(live_realloc(NEXT, ROW_SIZE) == row[NEXT]);
    CHECK(is_reserved(row[NEXT]));
}

/* The owner, then a reserved free block, then an available one. */
static void make_reserved_run(void)
{
    make_row();
    live_free(NEXT);
    reserve_next();
    live_free(ABOVE);
}

static void freeing_the_owner_merges_up_to_the_next_live_block(void)
{
    make_reserved_run();
    live_free(OWNER);
    CHECK(live_malloc(OTHER, 3 * ROW_BLOCK_BYTES - TAG_BYTES) == row[OWNER]);
}

static void the_owner_grows_up_to_the_next_live_block(void)
{
    make_reserved_run();
    CHECK(live_realloc(OWNER, with_target(3 * ROW_BLOCK_BYTES)) == row[OWNER]);
    CHECK(is_reserved(row[TOP]));
}

static void moving_ends_a_reservation_but_a_refusal_does_not(void)
{
    make_row();
    reserve_next();
    CHECK(!live_realloc(OWNER, TEST_HEAP_DEFAULT_BYTES));
    CHECK(is_reserved(row[NEXT]));
    CHECK((char *)live_realloc(OWNER, 8000) > row[TOP]);
    CHECK(!is_reserved(row[NEXT]));
}

static void set_tags(char *payload, uint32_t bytes, uint32_t flags)
{
    *header_of(payload) = *header_of(payload + bytes - sizeof flags) = bytes | flags;
}

static void a_reservation_without_an_owner_is_named(void)
{
    make_row();
    live_free(OWNER);
    set_tags(row[NEXT], ROW_BLOCK_BYTES, USED | RESERVED);
    CHECK_BROKEN("a reserved block does not follow a live one");
}

static void a_block_in_the_wrong_list_is_named(void)
{
    make_row();
    live_free(OWNER);
    set_tags(row[OWNER], 2 * ROW_BLOCK_BYTES, 0);
    CHECK_BROKEN("a free block is in the wrong list");
}

void realloc_suite(void)
{
    RUN(a_block_never_shrinks_and_reserves_only_when_slack_is_low);
    RUN(a_free_successor_is_absorbed_whole);
    RUN(a_block_that_ends_the_heap_grows_with_it);
    RUN(a_block_moves_when_its_small_free_successor_does_not_end_the_heap);
    RUN(a_block_that_ends_a_full_heap_moves_into_free_space);
    RUN(a_reservation_survives_free_and_keeps_malloc_out);
    RUN(a_reserved_block_stays_reserved_when_it_grows);
    RUN(freeing_the_owner_merges_up_to_the_next_live_block);
    RUN(the_owner_grows_up_to_the_next_live_block);
    RUN(moving_ends_a_reservation_but_a_refusal_does_not);
    RUN(a_reservation_without_an_owner_is_named);
    RUN(a_block_in_the_wrong_list_is_named);
}
