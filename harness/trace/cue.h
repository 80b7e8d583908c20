/* cue.h - what happens between two requests of a format 2 trace, as `bench` and the workers of both
 * word sizes hold it. */
#pragma once
#include "trace/op.h"
#include <stddef.h>

enum cue_kind {
    CUE_THREAD,  /* this thread makes the next requests; it starts if it is new */
    CUE_END,     /* this thread ends */
    CUE_TIME,    /* the clock shows `value` milliseconds */
    CUE_WRITTEN, /* `value` bytes of this block have been written */
};
#define CUE_LETTERS "te@w"

/* Threads are numbered from 0 as they start, and a number is never used again. Thread 0 is the main
 * one, and runs first. */
struct cue {
    uint64_t value;      /* for a thread, its id in the file */
    uint32_t op;         /* how many requests come before it */
    uint32_t place : 30; /* a thread's number, or a block's slot */
    uint32_t kind : 2;
};
static_assert(sizeof(struct cue) == 16, "the same layout at 32 and 64 bit");

/* A block is written whole, unless the cue after its request says how much. `next` is the first cue
 * that is still to come, and the list ends with one whose `op` is UINT32_MAX. */
static inline uint64_t cue_written_by(const struct cue *next, const struct op *op, uint32_t index)
{
    bool is_said = next->op == index + 1 && next->kind == CUE_WRITTEN && next->place == op->slot;
    return is_said ? next->value : op->size;
}

/* In a trace's memory file, the cues follow the requests and one empty request. */
static inline const struct cue *cues_after(const struct op *ops, uint32_t op_count)
{
    return (const struct cue *)(ops + op_count + 1);
}

static inline uint64_t trace_file_bytes(uint32_t op_count, uint32_t cue_count)
{
    return ((uint64_t)op_count + 1) * sizeof(struct op) +
           ((uint64_t)cue_count + 1) * sizeof(struct cue);
}
