/* cell.h - room for one small payload: a slot of a run, or a used block. A cell of class c holds c
 * times the alignment. While the program does not have it, its first word links it to others. */
#pragma once
#include "heap.h"

struct OVERLAY cell {
    uint32_t next;
};

/* Cells of one class, linked through `next`. */
struct chain {
    uint32_t first;
    uint32_t count;
};

static inline uint32_t class_bytes(uint32_t size_class) { return size_class * BLOCK_ALIGN; }
static inline struct cell *cell_at(uint32_t offset) { return heap_at(offset); }

/* Links `count` cells that lie `stride` bytes apart. */
static inline struct chain chain_make(uint32_t first, uint32_t count, uint32_t stride)
{
    uint32_t last = first + (count - 1) * stride;
    for (uint32_t at = first; at != last; at += stride)
        cell_at(at)->next = at + stride;
    cell_at(last)->next = 0;
    return (struct chain){first, count};
}
