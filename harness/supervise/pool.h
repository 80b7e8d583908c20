/* pool.h - which sizes of pool serve a trace. Each is tried in a fresh worker, and is not checked.
 */
#pragma once
#include "supervise/subject.h"

enum { POOL_STEP = 16 };

struct pool_search {
    uint64_t bytes; /* it serves, as do all larger ones that were tried; one step less does not */
    uint64_t lucky_bytes;  /* a smaller one that serves, below one that does not; or 0 */
    unsigned larger_tried; /* above `bytes` */
    uint32_t short_op; /* the request that fails with one step less; UINT32_MAX for mm_init_pool */
};

/* If none serves, `bytes` is the size that got furthest. */
struct pool_search pool_find_smallest(struct subject subject);

/* The first of some growing sizes that serves, or else the one that got furthest. */
uint64_t pool_find_any(struct subject subject);
