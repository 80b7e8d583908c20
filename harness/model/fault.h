/* fault.h - what went wrong, as a user reads it. Members are named as their JSON keys. */
#pragma once
#include "model/fault_kind.h"
#include "model/schema.h"
#include <stdint.h>

/* A line that may have the bug. */
struct suspect {
    char *source, *message;
    int64_t op; /* in which it ran; -1 in mm_init */
};
extern const struct schema suspect_schema;

struct fault {
    enum fault_kind kind;
    char *message, *source;
    int64_t op, line;        /* -1 before the first request */
    int64_t thread;          /* in a cold replay */
    int64_t pool_bytes;      /* of the pool that it came in */
    GPtrArray *backtrace;    /* "function at file:line", innermost first */
    char *reproduce, *debug; /* shell commands */
    char *cause;             /* where things first went wrong; or NULL */
    GPtrArray *suspects;     /* the likeliest first */
};

extern const struct schema fault_schema;

struct fault *fault_new(enum fault_kind kind);
void fault_free(struct fault *fault);
typedef struct fault Fault;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fault, fault_free)

const char *fault_name(const struct fault *fault); /* of its kind */

/* Of the same kind at the same request, or both NULL. */
bool fault_is_same(const struct fault *one, const struct fault *other);

/* Whether the allocator cannot be built or loaded, on any trace. */
static inline bool fault_is_everywhere(const struct fault *fault)
{
    return fault->kind == FAULT_BUILD && fault->op < 0;
}
