/* event.h - a call of an allocator as it is seen from outside: by address, not by id. */
#pragma once
#include "trace/op.h"

/* No request: the block at `old` is known as `address` from here on. */
enum { EVENT_RENAME = OP_KINDS };

struct event {
    uint64_t address; /* the result, or what is freed; 0 for a call that failed */
    uint64_t old;     /* realloc's argument; for OP_MEMALIGN, the alignment */
    uint64_t size : 60;
    uint64_t kind : 4; /* an enum op_kind, or EVENT_RENAME */
};
#define EVENT_MAX_SIZE ((UINT64_C(1) << 60) - 1)

static inline struct event event_make(unsigned kind, uint64_t address, uint64_t old, uint64_t size)
{
    return (struct event){address, old, size & EVENT_MAX_SIZE, kind & 15};
}
