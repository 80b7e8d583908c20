/* quickfit - quick lists for small requests, over best fit for the rest.
 *
 *   quick.h    a stack of cells for each size up to 512 bytes: all that most requests touch
 *   runs.h     cells without headers, for sizes up to 128 bytes that are in demand
 *   resize.h   realloc among a block's neighbours
 *   aligned.h  blocks on a boundary, for runs and for memalign
 *   space.h    best fit, splitting and merging
 *   bins.h     free blocks by size
 *   heap.h     tags, offsets and growth
 *   verify.h   the heap checker
 *   walk.h     the heap walker
 *
 * A heap is "young" until it has YOUNG_MAX_BLOCKS used blocks. It does without tables, quick lists
 * and runs, which would outweigh its contents.
 */
#include "mm.h"
#include "resize.h"
#include "verify.h"
#include "walk.h"

enum { YOUNG_MAX_BLOCKS = 64 };

struct tables {
    struct quick_table quick;
    struct bins_table bins;
};

OUT_OF_LINE static void make_tables(void)
{
    struct tables *tables = space_allocate_table(sizeof *tables);
    if (!tables)
        return;
    bins_adopt(&tables->bins);
    quick_adopt(&tables->quick);
}

static inline bool tables_are_due(void)
{
    return !quick.table && space.used_count >= YOUNG_MAX_BLOCKS;
}

static inline void *payload_of(struct block *b) { return b ? b->payload : NULL; }

OUT_OF_LINE static void *allocate_by_growing(uint32_t size)
{
    struct block *b = quick_flush_is_due(size) ? NULL : space_cut_top(size);
    if (!b && quick.freed_words) {
        quick_flush();
        b = space_allocate(size);
    }
    return payload_of(b);
}

OUT_OF_LINE __attribute__((flatten)) static void *allocate_block(size_t request)
{
    if (!block_can_hold(request))
        return NULL;
    if (tables_are_due())
        make_tables();
    uint32_t size = resize_recent_bytes = heap_block_size(request);
    struct block *fit = space_find(size);
    if (fit)
        return space_cut(fit, size)->payload;
    return size <= heap_top_bytes() ? space_cut_top(size)->payload : allocate_by_growing(size);
}

OUT_OF_LINE static void *allocate_by_refilling(uint32_t size_class)
{
    return quick_refill(size_class) ? quick_pop(size_class)
                                    : allocate_block(class_bytes(size_class));
}

OUT_OF_LINE __attribute__((flatten)) static void free_block(struct block *b) { space_release(b); }

int mm_init(void)
{
    if (!heap_init())
        return -1;
    space_init();
    quick_init();
    resize_recent_bytes = BLOCK_MIN_BYTES;
    return 0;
}

void *mm_malloc(size_t size)
{
    if (size - 1 >= quick.max_bytes)
        return allocate_block(size);
    uint32_t size_class = quick_class_for(size);
    return quick.table->heads[size_class] ? quick_pop(size_class)
                                          : allocate_by_refilling(size_class);
}

void mm_free(void *payload)
{
    if (!payload)
        return;
    uint32_t size_class = runs_class_at(heap_offset(payload));
    if (!size_class) {
        size_class = quick_class_of(block_of(payload));
        if (class_bytes(size_class) > quick.max_bytes) {
            free_block(block_of(payload));
            return;
        }
    }
    quick_push(size_class, payload);
}

/* Realloc as allocate, copy, free, for a payload that is too small. */
OUT_OF_LINE static void *move(void *payload, uint32_t old_bytes, size_t size)
{
    void *moved = mm_malloc(size);
    if (moved) {
        memcpy(moved, payload, old_bytes);
        mm_free(payload);
    }
    return moved;
}

OUT_OF_LINE static void *realloc_block(struct block *b, size_t request)
{
    uint32_t size = heap_block_size(request);
    struct block *place = resize_has_room(b, size) ? b : resize_make_room(b, size);
    if (!place)
        return move(b->payload, block_size(b) - BLOCK_HEADER_BYTES, request);
    resize_in_place(place, size);
    return place->payload;
}

void *mm_realloc(void *payload, size_t size)
{
    if (!payload)
        return mm_malloc(size);
    if (!block_can_hold(size)) {
        if (size == 0)
            mm_free(payload);
        return NULL;
    }
    uint32_t slot_bytes = class_bytes(runs_class_at(heap_offset(payload)));
    if (slot_bytes)
        return size <= slot_bytes ? payload : move(payload, slot_bytes, size);
    return realloc_block(block_of(payload), size);
}

void *mm_calloc(size_t count, size_t size)
{
    size_t bytes;
    void *payload = __builtin_mul_overflow(count, size, &bytes) ? NULL : mm_malloc(bytes);
    return payload ? memset(payload, 0, bytes) : NULL;
}

void *mm_memalign(size_t alignment, size_t request)
{
    if (alignment <= BLOCK_ALIGN)
        return mm_malloc(request);
    if (!block_can_hold(alignment) || !block_can_hold(request))
        return NULL;
    if (tables_are_due())
        make_tables();
    struct grid grid = {0, (uint32_t)alignment};
    uint32_t size = heap_block_size(request);
    struct block *fit = aligned_find(size, grid);
    if (!fit && quick_flush_is_due(size + grid.step)) {
        quick_flush();
        fit = aligned_find(size, grid);
    }
    return payload_of(aligned_cut(fit, size, grid));
}
