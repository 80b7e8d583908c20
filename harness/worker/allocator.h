/* allocator.h - the one allocator that this worker holds, whatever its interface. */
#pragma once
#include "worker/interface.h"
#include <mm_extras.h>

struct allocator {
    void *(*malloc)(size_t size);
    void (*free)(void *payload);
    void *(*realloc)(void *payload, size_t size);
    void *(*calloc)(size_t count, size_t size);
    void *(*memalign)(size_t alignment, size_t size);
    void (*walk)(void (*visit)(const struct mm_block *, void *), void *context); /* or NULL */
    void *checker; /* of the type that the job says, or NULL */
};

extern struct allocator allocator;

/* Loads the job's library. What cannot be loaded is a `build` fault. */
void allocator_load(const struct op *ops);

/* Begins a pass: empties the heap and calls mm_init. */
void allocator_begin_pass(void);

/* Calls the allocator's own heap checker, which raises `heap-check` if it objects. */
void allocator_check_heap(void);

/* The size and alignment of the block that a request must yield. An `m` request to an allocator
 * with no mm_memalign yields an ordinary block, large enough to hold an aligned one. */
uint64_t allocator_block_size(const struct op *op);
uint64_t allocator_block_alignment(const struct op *op);

/* Ends the worker, for a request above 0 bytes that got no block. */
_Noreturn void allocator_returned_null(const struct op *op);

/* Frees a block that the trace left live. */
void allocator_free_leftover(void *payload);

/* Makes one request, given what its slot holds, and returns what the slot holds next. Every pass,
 * checked or timed, goes through here. The size must fit a size_t. */
static inline __attribute__((always_inline)) void *allocator_request(const struct allocator *from,
                                                                     const struct op *op, void *old)
{
    size_t size = (size_t)op->size;
    if (op->kind == OP_MALLOC)
        return from->malloc(size);
    if (op->kind == OP_FREE) {
        if (__builtin_expect(old != NULL, 1)) /* NULL: a request for 0 bytes got no block */
            from->free(old);
        return NULL;
    }
    if (op->kind == OP_REALLOC) {
        void *payload = from->realloc(old, size);
        if (size || !payload)
            return payload;
        from->free(payload);
        return NULL;
    }
    if (op->kind == OP_CALLOC)
        return from->calloc(1, size);
    if (op->kind == OP_MEMALIGN)
        return from->memalign((size_t)1 << op->align_log2, size);
    from->free(NULL);
    return NULL;
}
