/* live.h - requests with every check applied, on a table of live blocks.
 *
 * A new block must be aligned, in the heap and apart from the others. It is filled with a pattern,
 * which must be there still at realloc and free. mm_verify must pass after every request.
 */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    LIVE_SLOTS = 128, /* what most tests use: every check costs more as blocks are added */
    LIVE_MAX_SLOTS = 4096,
};

/* Empties the table and calls mm_init on a new heap. */
void live_start(size_t heap_limit_bytes);

/* Each returns the payload, or NULL when the allocator refuses. `size` is not 0. */
void *live_malloc(size_t slot, size_t size);
void *live_realloc(size_t slot, size_t size);

/* Takes in a block that was allocated some other way. */
void live_adopt(size_t slot, void *payload, size_t size);

void live_free(size_t slot);
void live_free_all(void);

/* NULL for an empty slot, whose size is 0. */
void *live_payload(size_t slot);
size_t live_size(size_t slot);

/* Checks that mm_walk's blocks are in order, and that the used ones pair up with the live ones. */
void live_check_walk(void);

/* A number below `bound`, from a sequence that is the same on every run. */
size_t live_random(size_t bound);
