/* quickfit_test.c - what quickfit does in heaps with more blocks than the common suites make: quick
 * lists, runs and flushes. Also its realloc, and its checker rule by rule. */
#include "damage.h"
#include "live.h"
#include "test.h"
#include "test_heap.h"

enum { PREFIX_BYTES = 20, BASE_OFFSET = 8 }; /* links count from the base */
enum { PAGE_BYTES = 1024, LARGE = 2044, LARGE_BLOCK = LARGE + 4, CROWD = 1500, OTHER = CROWD };

static char *at(size_t slot) { return live_payload(slot); }
static uint32_t *words(size_t slot) { return live_payload(slot); }

static uint32_t link_to(const void *payload) { return offset_of(payload) - BASE_OFFSET; }
static uint32_t *follow(uint32_t link)
{
    return (uint32_t *)((char *)mem_heap_lo() + BASE_OFFSET + link);
}

static void fill(size_t count, size_t size)
{
    for (size_t slot = 0; slot < count; slot++)
        CHECK(live_malloc(slot, size));
}

/* Asks for more than any free block holds, which flushes the lists if much has been freed. */
static void flush(void)
{
    CHECK(live_malloc(OTHER, mem_heapsize()));
    live_free(OTHER);
}

static void a_young_heap_spends_nothing_on_tables(void)
{
    fill(3, 20);
    CHECK(mem_heapsize() == PREFIX_BYTES + 3 * 24);
}

static void the_closest_hole_is_taken_in_a_young_heap_and_in_one_with_tables(void)
{
    for (size_t count = 10; count <= 100; count += 90) {
        live_start(TEST_HEAP_DEFAULT_BYTES);
        for (size_t slot = 0; slot < count; slot++)
            CHECK(live_malloc(slot, LARGE + 8 * slot));
        char *closest = at(3);
        for (size_t slot = 1; slot < 9; slot += 2)
            live_free(slot);
        CHECK(live_malloc(OTHER, LARGE + 8 * 2) == closest);
    }
}

static void a_size_in_demand_loses_its_headers(void)
{
    fill(CROWD, 16);
    CHECK(mem_heapsize() < CROWD * 24);
    live_check_walk();
}

static void a_freed_cell_is_the_next_one_allocated(void)
{
    fill(100, 200);
    char *freed = at(50);
    live_free(50);
    live_check_walk();
    CHECK(live_malloc(50, 193) == freed);
}

static void a_walk_finds_idle_cells_megabytes_apart(void)
{
    for (size_t slot = 0; slot < 120; slot++)
        CHECK(live_malloc(slot, slot % 20 == 19 ? 1 << 20 : 100));
    for (size_t slot = 0; slot < 120; slot += 2)
        live_free(slot);
    live_check_walk();
}

static void freed_runs_serve_other_sizes_before_the_heap_grows(void)
{
    fill(CROWD, 48);
    live_free_all();
    size_t heap_bytes = mem_heapsize();
    fill(CROWD * 48 / LARGE * 9 / 10, LARGE);
    CHECK(mem_heapsize() == heap_bytes);
}

static void flushed_slots_are_used_again(void)
{
    fill(CROWD, 48);
    for (size_t slot = 0; slot < CROWD; slot += 2)
        live_free(slot);
    flush();
    live_check_walk();
    char *top = live_malloc(OTHER, mem_heapsize() / 3);
    for (size_t slot = 0; slot < CROWD; slot += 2)
        CHECK((char *)live_malloc(slot, 48) < top);
}

/* Each phase favours one size, so that runs of one class make way for those of another. */
static size_t run_phases(void)
{
    size_t refused = 0;
    for (size_t phase = 0; phase < 4; phase++) {
        for (size_t i = 0; i < 2 * CROWD; i++) {
            size_t slot = live_random(CROWD);
            size_t size = live_random(8) ? 16 + 24 * phase : 1 + live_random(1200);
            if (at(slot) && live_random(4))
                live_free(slot);
            refused += !(at(slot) ? live_realloc(slot, size) : live_malloc(slot, size));
        }
        live_check_walk();
    }
    live_free_all();
    return refused;
}

static void a_crowd_of_blocks_stays_intact(void) { CHECK(run_phases() == 0); }

static void a_crowd_stays_intact_in_a_heap_that_is_too_small(void)
{
    live_start(80 << 10);
    CHECK(run_phases() > 0);
}

static void a_full_heap_flushes_before_it_refuses(void)
{
    fill(CROWD, 200);
    test_heap_freeze();
    while (mm_malloc(400))
        continue;
    live_free(CROWD - 100);
    live_free(CROWD - 99);
    CHECK(live_malloc(OTHER, 400));
}

static void realloc_uses_the_free_space_on_both_sides(void)
{
    fill(4, LARGE);
    char *low = at(0), *middle = at(1);
    live_free(0);
    live_free(2);
    CHECK(live_realloc(1, LARGE + 100) == middle);
    CHECK(live_realloc(1, 3 * LARGE) == low);
    CHECK(live_realloc(1, LARGE) == low);
    CHECK(live_malloc(OTHER, 2 * LARGE) == middle);
}

static void a_small_payload_that_shrinks_sharply_moves_unless_the_heap_is_full(void)
{
    fill(CROWD, 96);
    char *slot = at(CROWD - 1), *block = at(0);
    CHECK(live_realloc(CROWD - 1, 90) == slot);
    CHECK(live_realloc(CROWD - 1, 20) != slot);
    CHECK(live_realloc(0, 20) != block);

    test_heap_freeze();
    while (mm_malloc(1))
        continue;
    slot = at(CROWD - 2);
    CHECK(live_realloc(CROWD - 2, 20) == slot);
}

static void a_growing_block_wins_back_the_place_that_it_left(void)
{
    for (size_t neighbour = 8; neighbour <= 800; neighbour *= 10) {
        live_start(TEST_HEAP_DEFAULT_BYTES);
        size_t size = 5000;
        CHECK(live_malloc(OTHER, size) && live_malloc(0, neighbour));
        for (size_t i = 1; i < 200; i++) {
            CHECK(live_realloc(OTHER, size += 50) && live_malloc(i % 2, neighbour + i % 3 * 4));
            live_free(1 - i % 2);
        }
        CHECK(mem_heapsize() < size + 5 * neighbour + 200);
    }
}

/* Words from a payload, and the flags of a tag. */
enum {
    HEADER = -1,
    NEXT = 0,
    LINK = 1,
    RUN_SPARE = 2,
    RUN_COUNTS = 3,
    USED = 1,
    TABLE = 2,
    ABOVE_FREE = 4
};

static void damaged_blocks_and_bins_are_named(void)
{
    fill(100, LARGE);
    uint32_t *binned = words(1), *used = words(2), *last = words(99);
    live_free(1);
    live_free(5);
    damage(&used[HEADER], USED, "a block's size is impossible");
    damage(&used[HEADER], LARGE_BLOCK | USED, "a block is wrong about the one below it");
    damage(&used[HEADER - 1], 0, "a free block's header and footer differ");
    damage(&used[HEADER], 2 * LARGE_BLOCK | USED | ABOVE_FREE, "the count of used blocks is wrong");
    last[LARGE / 4 - 1] = LARGE_BLOCK;
    damage(&last[HEADER], LARGE_BLOCK, "a free block was not merged");
    damage(&binned[NEXT], link_to(binned), "a bin's links are damaged");
    damage(follow(0), link_to(binned), "the block that ends every list is damaged");
    damage(follow(binned[LINK]), 0, "the bitmap of occupied bins is wrong");
}

static void an_unlisted_free_block_is_named(void)
{
    fill(5, LARGE);
    uint32_t *young = words(1);
    live_free(1);
    live_free(3);
    damage(follow(young[LINK]), 0, "the bins do not hold exactly the free blocks");
}

static void damaged_quick_lists_are_named(void)
{
    fill(100, 200);
    uint32_t *cell = words(90);
    live_free(90);
    damage(&cell[NEXT], 4, "a quick list holds something other than a cell of its class");
    mm_free(cell);
    CHECK_BROKEN("a quick list has a cycle: a cell was freed twice");
}

/* Returns the start of a run of one page that has spare slots. */
static uint32_t *make_run_with_spares(void)
{
    fill(CROWD, 16);
    size_t first = 1;
    while (at(first + 1) != at(first) + 16)
        first++;
    uint32_t *run = words(first) - link_to(at(first)) % PAGE_BYTES / sizeof *run;
    for (size_t slot = first; slot < CROWD; slot += 2)
        live_free(slot);
    flush();
    return run;
}

static void damaged_runs_are_named(void)
{
    uint32_t *run = make_run_with_spares();
    damage(&run[RUN_COUNTS], 0, "a run's slot count is wrong");
    damage(&run[RUN_SPARE], 0, "a run's spare slots do not match their count");
    damage(&run[LINK], 0, "the lists of runs do not hold exactly those with spare slots");
    damage(&run[HEADER], run[HEADER] + PAGE_BYTES, "the page map disagrees with a run");
    damage(&run[HEADER], run[HEADER] - 8, "the page map takes a block for a run");
    CHECK(damage_each_word(run, PAGE_BYTES / 4) > 0);
}

static void a_stray_page_in_the_map_is_named(void)
{
    CHECK(live_malloc(OTHER, 4 * PAGE_BYTES)); /* so that no block starts in page 2 */
    fill(CROWD, 16);
    uint32_t *tag = (uint32_t *)((char *)mem_heap_lo() + PREFIX_BYTES);
    while (!(*tag & TABLE) || *tag > PAGE_BYTES) /* the other tables are larger */
        tag += *tag / 8 * 2;
    uint32_t *entries = tag + 1;
    damage(entries, *entries | 2 << 16, "the page map has pages outside every run");
}

void quickfit_suite(void)
{
    RUN(a_young_heap_spends_nothing_on_tables);
    RUN(the_closest_hole_is_taken_in_a_young_heap_and_in_one_with_tables);
    RUN(a_size_in_demand_loses_its_headers);
    RUN(a_freed_cell_is_the_next_one_allocated);
    RUN(a_walk_finds_idle_cells_megabytes_apart);
    RUN(freed_runs_serve_other_sizes_before_the_heap_grows);
    RUN(flushed_slots_are_used_again);
    RUN(a_crowd_of_blocks_stays_intact);
    RUN(a_crowd_stays_intact_in_a_heap_that_is_too_small);
    RUN(a_full_heap_flushes_before_it_refuses);
    RUN(realloc_uses_the_free_space_on_both_sides);
    RUN(a_small_payload_that_shrinks_sharply_moves_unless_the_heap_is_full);
    RUN(a_growing_block_wins_back_the_place_that_it_left);
    RUN(damaged_blocks_and_bins_are_named);
    RUN(an_unlisted_free_block_is_named);
    RUN(damaged_quick_lists_are_named);
    RUN(damaged_runs_are_named);
    RUN(a_stray_page_in_the_map_is_named);
}
