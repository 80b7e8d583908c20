/* access.h - one thing that an observed allocator did. Workers include this too. */
#pragma once
#include <assert.h>
#include <stdint.h>

enum access_kind {
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_COPY,    /* a write by memcpy or its kin; `value` holds only up to 8 bytes */
    ACCESS_OVERRUN, /* an index, in `value`, is outside its array. `address` is a site in the
                       function that returned last */
    ACCESS_RETURN,  /* from a request or mm_init: the payload, and the heap's size in `value` */
    ACCESS_KINDS
};

enum { ACCESS_SITES = 4 };
#define ACCESS_IN_INIT UINT32_MAX

struct access {
    uint64_t address, value;
    uint32_t bytes, op;
    uint32_t kind, pass;
    uint32_t sites[ACCESS_SITES]; /* code offsets in the allocator, innermost first; then 0 */
};
static_assert(sizeof(struct access) == 48, "the same layout at 32 and 64 bit");
