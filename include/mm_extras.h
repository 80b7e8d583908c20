/* mm_extras.h - optional functions. The harness uses each one that an allocator defines. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* In place of mm_init, for an allocator that is given all its memory at once. `start` is the start
 * of a page. It returns 0, or a negative number if it cannot use a pool of this size. */
int mm_init_pool(void *start, size_t bytes);

/* Without it, a `c` request is mm_malloc and memset. */
void *mm_calloc(size_t count, size_t size);

/* `alignment` is a power of two. Without it, an `m` request over-allocates and aligns. */
void *mm_memalign(size_t alignment, size_t size);

/* How many bytes of a live block the program may use. With this, mm_memalign and 16-byte
 * alignment, an allocator serves a real program with no header added to its blocks. */
size_t mm_usable_size(void *payload);

/* The heap checker: NULL when the heap is sound, else the rule that is broken. */
const char *mm_verify(void);

/* A stretch of the heap, as the allocator sees it. */
struct mm_block {
    const void *start;
    size_t bytes;     /* all of it: tags, payload and padding */
    size_t tag_bytes; /* its header and footer */
    bool used;        /* false for free space, cached blocks too */
};

/* The heap walker: visits every block once, in address order. Bytes that no block covers count as
 * the allocator's own tables. */
void mm_walk(void (*visit)(const struct mm_block *block, void *context), void *context);
