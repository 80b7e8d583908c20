/* walk.h - the heap walker. It shows a run as its slots, and leaves out tables.
 *
 * Only the lists know which cells are idle, and a walk must not change them. So it notes their
 * members in a bitmap on the stack, for one window of the heap at a time.
 */
#pragma once
#include "mm_extras.h"
#include "quick.h"

enum { WALK_WINDOW_BYTES = 2 << 20 };

struct walk {
    void (*visit)(const struct mm_block *block, void *context);
    void *context;
    uint32_t window; /* UINT32_MAX before the first */
    uint8_t idle[WALK_WINDOW_BYTES / BLOCK_ALIGN / CHAR_BIT];
};

static inline uint32_t walk_bit(uint32_t offset)
{
    return offset % WALK_WINDOW_BYTES / BLOCK_ALIGN;
}

static inline void walk_note_chain(struct walk *walk, uint32_t first)
{
    for (uint32_t at = first; at; at = cell_at(at)->next)
        if (at / WALK_WINDOW_BYTES == walk->window)
            walk->idle[walk_bit(at) / CHAR_BIT] |= (uint8_t)(1u << walk_bit(at) % CHAR_BIT);
}

static inline void walk_enter_window(struct walk *walk, uint32_t window)
{
    walk->window = window;
    memset(walk->idle, 0, sizeof walk->idle);
    for (uint32_t size_class = 1; size_class <= QUICK_MAX_CLASS; size_class++)
        walk_note_chain(walk, quick.table->heads[size_class]);
    for (uint32_t size_class = 1; size_class <= RUN_MAX_CLASS; size_class++) {
        for (uint32_t at = quick.table->runs.with_spares[size_class]; at;) {
            const struct run *run = heap_at(at);
            walk_note_chain(walk, run->spare);
            at = run->node.next;
        }
    }
}

static inline bool walk_is_idle(struct walk *walk, uint32_t offset)
{
    if (!quick.table)
        return false;
    if (offset / WALK_WINDOW_BYTES != walk->window)
        walk_enter_window(walk, offset / WALK_WINDOW_BYTES);
    return walk->idle[walk_bit(offset) / CHAR_BIT] >> walk_bit(offset) % CHAR_BIT & 1;
}

static inline void walk_slots(struct walk *walk, struct run *run)
{
    uint32_t bytes = class_bytes(runs_class_at(heap_offset(run)));
    for (uint32_t i = 0, at = run_first_slot(run); i < run->slot_count; i++, at += bytes)
        walk->visit(&(struct mm_block){heap_at(at), bytes, 0, !walk_is_idle(walk, at)},
                    walk->context);
}

void mm_walk(void (*visit)(const struct mm_block *block, void *context), void *context)
{
    struct walk walk = {.visit = visit, .context = context, .window = UINT32_MAX};
    for (struct block *b = heap_first(); b != heap.top; b = block_next(b)) {
        uint32_t offset = heap_offset(b->payload);
        if (pages_entry(offset)) {
            walk_slots(&walk, heap_at(offset));
        } else if (!(b->tag & BLOCK_TABLE)) {
            bool used = block_is_used(b) && !walk_is_idle(&walk, offset);
            visit(&(struct mm_block){b, block_size(b), BLOCK_HEADER_BYTES, used}, context);
        }
    }
    if (heap_top_bytes())
        visit(&(struct mm_block){.start = heap.top, .bytes = heap_top_bytes()}, context);
}
