/* pages.h - lets `bench` tell how much of a large block the program writes: the block's pages are
 * dropped as it is handed out, and those that are resident again are counted before it goes.
 * Nothing here allocates or changes errno. */
#pragma once
#include "record/preload/emit.h"

struct watched {
    size_t size;        /* 0 for a block that is not a large one */
    size_t whole_pages; /* so many from its start are known to be resident */
};

/* For a block of at least LARGE_BLOCK_BYTES, whose first `kept_bytes` hold data already. */
void pages_begin(void *block, struct watched watched, size_t kept_bytes);

/* For any block. */
struct watched pages_end(void *block);
