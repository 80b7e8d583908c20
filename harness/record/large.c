#include "record/large.h"
#include "util/clock.h"
#include "util/map.h"
#include <unistd.h>

enum { REGION_LOG2 = 16, REGIONS = 1 << 20 };

struct block {
    uint64_t id, address, size;
    int64_t said, seen; /* bytes in its last w line, and in a count that waits; or -1 */
};

struct large {
    struct trace_writer *writer;
    uint64_t page_bytes;
    GArray *blocks;      /* those that are not known to be written whole */
    struct map index_of; /* by id + 1 */
    GArray *counted;     /* ids whose counts wait */
    guint next;          /* to count */
    uint64_t region_count;
    uint64_t is_reached[REGIONS / 64];
};

struct large *large_new(struct trace_writer *writer)
{
    struct large *large = g_new0(struct large, 1);
    large->writer = writer;
    large->page_bytes = (uint64_t)getpagesize();
    large->blocks = g_array_new(FALSE, FALSE, sizeof(struct block));
    large->counted = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    map_init(&large->index_of);
    return large;
}

void large_free(struct large *large)
{
    g_array_unref(large->blocks);
    g_array_unref(large->counted);
    map_clear(&large->index_of);
    g_free(large);
}

static inline void reach(struct large *large, uint64_t address, uint64_t bytes)
{
    uint64_t first = address >> REGION_LOG2, count = ((address + bytes) >> REGION_LOG2) - first;
    for (uint64_t i = 0; i <= MIN(count, REGIONS); i++) {
        uint64_t *word = &large->is_reached[(first + i) % REGIONS / 64];
        uint64_t bit = UINT64_C(1) << (first + i) % 64;
        large->region_count += !(*word & bit);
        *word |= bit;
    }
}

uint64_t large_reach_bytes(const struct large *large) { return large->region_count << REGION_LOG2; }

static inline struct block *find(const struct large *large, uint64_t id)
{
    const struct map_cell *cell = map_find(&large->index_of, id + 1);
    return cell->key ? &g_array_index(large->blocks, struct block, cell->value) : NULL;
}

static void forget(struct large *large, struct block *block)
{
    struct block *last = &g_array_index(large->blocks, struct block, large->blocks->len - 1);
    struct map_cell *cell = map_find(&large->index_of, block->id + 1);
    map_find(&large->index_of, last->id + 1)->value = cell->value;
    map_remove(&large->index_of, cell);
    *block = *last;
    large->blocks->len--;
}

void large_follow(struct large *large, const struct request *request, uint64_t address)
{
    bool is_old = request->kind == OP_FREE || request->kind == OP_REALLOC;
    struct block *old = is_old && large->blocks->len ? find(large, request->id) : NULL;
    if (old)
        forget(large, old);
    if (request->size >= LARGE_BLOCK_BYTES) {
        struct map *map = &large->index_of;
        map_fill(map, map_find(map, request->id + 1), request->id + 1, large->blocks->len);
        g_array_append_vals(large->blocks,
                            &(struct block){request->id, address, request->size, -1, -1}, 1);
    } else if (request->size) {
        reach(large, address, request->size);
    }
}

/* A block that is whole at its first count needs no line. */
static void say(struct large *large, struct block *block, int64_t bytes)
{
    bool is_whole = (uint64_t)bytes == block->size;
    if (bytes <= block->said)
        return;
    if (!is_whole || block->said >= 0)
        trace_writer_remark(large->writer,
                            (struct remark){CUE_WRITTEN, block->id, (uint64_t)bytes});
    uint64_t reached = (uint64_t)MAX(block->said, 0);
    reach(large, block->address + reached, (uint64_t)bytes - reached);
    block->said = bytes;
    if (is_whole)
        forget(large, block);
}

/* The page that the block starts in is resident anyway. The last written one is half full, on
 * average. */
static int64_t bytes_of(const struct large *large, const struct block *block, uint64_t pages)
{
    uint64_t page = large->page_bytes;
    struct inner_pages inner = inner_pages_of(block->address, block->size, page);
    uint64_t head = inner.first * page - block->address;
    if (pages >= inner.count)
        return (int64_t)block->size;
    return (int64_t)(pages ? head + pages * page - page / 2 : head / 2);
}

bool large_has_blocks(const struct large *large) { return large->blocks->len; }

void large_take_count(struct large *large, uint64_t id, uint64_t pages)
{
    struct block *block = find(large, id);
    if (block)
        say(large, block, bytes_of(large, block, pages));
}

/* -1 if the process is gone. A page that has only been read is the system's page of zeros, which is
 * present, but is not the process's alone. See the kernel's pagemap.rst. */
static int64_t count(const struct large *large, const struct block *block, int pagemap)
{
    enum { EXCLUSIVE_BIT = 56, SWAPPED_BIT = 62 };
    struct inner_pages inner = inner_pages_of(block->address, block->size, large->page_bytes);
    uint64_t entries[4096], pages = 0;
    for (uint64_t done = 0; done < inner.count; done += G_N_ELEMENTS(entries)) {
        size_t length = MIN(inner.count - done, G_N_ELEMENTS(entries));
        if (pread(pagemap, entries, length * sizeof *entries,
                  (off_t)((inner.first + done) * sizeof *entries)) !=
            (ssize_t)(length * sizeof *entries))
            return -1;
        for (size_t i = 0; i < length; i++)
            pages += (entries[i] >> EXCLUSIVE_BIT | entries[i] >> SWAPPED_BIT) & 1;
    }
    return bytes_of(large, block, pages);
}

void large_count_one(struct large *large, int pagemap, uint64_t id)
{
    struct block *block = find(large, id);
    if (block)
        say(large, block, count(large, block, pagemap));
}

void large_count_all(struct large *large, int pagemap, uint64_t limit_ns)
{
    uint64_t start_ns = clock_now_ns();
    for (guint left = large->blocks->len; left && clock_now_ns() - start_ns < limit_ns; left--) {
        large->next = (large->next + 1) % large->blocks->len;
        struct block *block = &g_array_index(large->blocks, struct block, large->next);
        int64_t bytes = count(large, block, pagemap);
        if (bytes > MAX(block->said, block->seen)) {
            block->seen = bytes;
            g_array_append_val(large->counted, block->id);
        }
    }
}

static void settle_counts(struct large *large, bool are_good)
{
    for (guint i = 0; i < large->counted->len; i++) {
        struct block *block = find(large, g_array_index(large->counted, uint64_t, i));
        if (!block)
            continue;
        int64_t bytes = block->seen;
        block->seen = -1;
        if (are_good)
            say(large, block, bytes);
    }
    g_array_set_size(large->counted, 0);
}

bool large_has_counts(const struct large *large) { return large->counted->len; }
void large_write_counts(struct large *large) { settle_counts(large, true); }
void large_forget_counts(struct large *large) { settle_counts(large, false); }

void large_give_up(struct large *large)
{
    while (large->blocks->len) {
        struct block *block = &g_array_index(large->blocks, struct block, 0);
        say(large, block, (int64_t)block->size);
    }
}
