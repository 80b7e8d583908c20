/* quickfit - quick lists for small requests, over best fit for the rest.
 *
 * The files build on each other, from the bottom of this list upward:
 *
 *   verify.h, walk.h  the heap checker and the heap walker
 *   release.h         when the pages of a hole go back to the system
 *   resize.h          realloc among a block's neighbours
 *   tables.h          when a heap is large enough to get bins and quick lists
 *   refill.h          where a quick list's cells come from
 *   quick.h           a stack of cells for each of 32 small sizes: all that most requests touch
 *   runs.h, cell.h    cells without headers, for sizes up to 128 bytes that are in demand
 *   aligned.h         blocks on a boundary, for runs and for memalign
 *   space.h           best fit, splitting and merging
 *   bins.h, node.h    free blocks by size
 *   heap.h            tags, offsets and growth
 *
 * Here, each function handles one case and ends by calling the function for the rarer ones.
 */
#include "mm.h"
#include "refill.h"
#include "release.h"
#include "resize.h"
#include "tables.h"
#include "verify.h"
#include "walk.h"

static inline void *payload_of(struct block *b) { return b ? b->payload : NULL; }

/* Before the heap grows, the lists may give their cells back, and the holes their pages. */
OUT_OF_LINE static void *allocate_by_tidying(uint32_t size)
{
    struct block *fit = NULL;
    if (quick_flush_is_due(size)) {
        quick_flush();
        fit = space_find(size);
    }
    if (!fit && size >= RELEASE_LARGE_BYTES && size > heap_top_bytes())
        release_for_growth(size - heap_top_bytes());
    struct block *b = space_take(fit, size);
    if (!b && quick.table) {
        quick_flush();
        b = space_allocate(size);
    }
    return payload_of(b);
}

OUT_OF_LINE_FLAT static void *allocate_by_growing(uint32_t size)
{
    bool has_grown = size < RELEASE_LARGE_BYTES && !quick_flush_is_due(size) && heap_reserve(size);
    return has_grown ? space_cut_top(size)->payload : allocate_by_tidying(size);
}

static inline void *allocate_from(struct block *fit, uint32_t size)
{
    if (fit)
        return space_cut(fit, size)->payload;
    return size <= heap_top_bytes() ? space_cut_top(size)->payload : allocate_by_growing(size);
}

OUT_OF_LINE_FLAT static void *allocate_by_searching(uint32_t size)
{
    return allocate_from(space_find(size), size);
}

OUT_OF_LINE static void *allocate_with_new_tables(uint32_t size)
{
    tables_create();
    return allocate_by_searching(size);
}

OUT_OF_LINE_FLAT static void *allocate_block(size_t request)
{
    if (!block_can_hold(request))
        return NULL;
    uint32_t size = resize_recent_bytes = heap_block_size(request);
    if (tables_are_due())
        return allocate_with_new_tables(size);
    if (space_must_search(size))
        return allocate_by_searching(size);
    return allocate_from(space_find(size), size);
}

/* A heap with no room for a batch may still have room for one block. */
OUT_OF_LINE static void *allocate_by_refilling(uint32_t size_class)
{
    return refill_list(size_class) ? quick_pop(size_class)
                                   : allocate_block(class_bytes(size_class));
}

OUT_OF_LINE_FLAT static void free_block(struct block *b)
{
    if (b->tag >= RELEASE_LARGE_BYTES)
        release_block(b);
    else
        space_release(b);
}

int mm_init(void)
{
    if (!heap_init())
        return -1;
    space_init();
    quick_init();
    release_init();
    resize_recent_bytes = BLOCK_MIN_BYTES;
    return 0;
}

void *mm_malloc(size_t size)
{
    if (size - 1 >= quick.max_bytes) /* 0 wraps around */
        return allocate_block(size);
    uint32_t size_class = quick_class_for(size);
    return quick.table->heads[size_class] ? quick_pop(size_class)
                                          : allocate_by_refilling(size_class);
}

void mm_free(void *payload)
{
    if (!payload)
        return;
    /* Slots and blocks come in no predictable order, so the choice is made without a branch. What
     * is read as a slot's header is not used. */
    uint32_t size_class = runs_class_at(heap_offset(payload));
    size_class |= quick_class_of(block_of(payload)) & -(uint32_t)(size_class == 0);
    if (size_class > quick.max_bytes / BLOCK_ALIGN)
        free_block(block_of(payload));
    else
        quick_push(size_class, payload);
}

/* Realloc as allocate, copy, free. */
OUT_OF_LINE static void *move(void *payload, uint32_t old_bytes, size_t request)
{
    const char *old_end = heap.end;
    void *moved = mm_malloc(request);
    if (!moved)
        return request <= old_bytes ? payload : NULL;
    uint32_t bytes = min_u32(old_bytes, (uint32_t)request);
    if (bytes >= RELEASE_LARGE_BYTES && (heap.end != old_end || bytes >= release_floor))
        release_while_copying(moved, payload, bytes);
    else
        memcpy(moved, payload, bytes);
    mm_free(payload);
    return moved;
}

/* Such a payload moves: if it stayed, it would waste its slot or pin a hole. */
static inline bool shrinks_sharply(uint32_t old_bytes, size_t request)
{
    return request <= quick.max_bytes && request + BLOCK_ALIGN <= old_bytes / 2;
}

OUT_OF_LINE_FLAT static void *realloc_block(struct block *b, size_t request)
{
    uint32_t old_bytes = block_size(b) - BLOCK_HEADER_BYTES;
    struct block *resized =
        shrinks_sharply(old_bytes, request) ? NULL : resize_nearby(b, heap_block_size(request));
    return resized ? resized->payload : move(b->payload, old_bytes, request);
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
    if (slot_bytes) {
        bool stays = size <= slot_bytes && !shrinks_sharply(slot_bytes, size);
        return stays ? payload : move(payload, slot_bytes, size);
    }
    struct block *b = block_of(payload);
    return resize_at_once(b, heap_block_size(size)) ? payload : realloc_block(b, size);
}

size_t mm_usable_size(void *payload)
{
    uint32_t slot_bytes = class_bytes(runs_class_at(heap_offset(payload)));
    return slot_bytes ? slot_bytes : block_size(block_of(payload)) - BLOCK_HEADER_BYTES;
}

void *mm_calloc(size_t count, size_t size)
{
    size_t bytes;
    const char *old_end = heap.end;
    void *payload = __builtin_mul_overflow(count, size, &bytes) ? NULL : mm_malloc(bytes);
    if (payload)
        release_zero(payload, bytes, old_end);
    return payload;
}

void *mm_memalign(size_t alignment, size_t size)
{
    if (alignment <= BLOCK_ALIGN)
        return mm_malloc(size);
    if (!block_can_hold(alignment) || !block_can_hold(size))
        return NULL;
    if (tables_are_due())
        tables_create();
    struct grid grid = {0, (uint32_t)alignment};
    uint32_t bytes = heap_block_size(size);
    struct block *fit = aligned_find(bytes, grid);
    if (!fit && quick_flush_is_due(bytes + grid.step)) {
        quick_flush();
        fit = aligned_find(bytes, grid);
    }
    return payload_of(aligned_cut(fit, bytes, grid));
}
