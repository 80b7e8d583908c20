/* script.h - a trace as a list that can be cut and changed freely, and made a trace again. */
#pragma once
#include "trace/trace.h"

struct step {
    struct request request; /* its id is that of no other block in the script */
    bool is_first;          /* it began its block's life in the original */
};

/* Of struct step. */
GArray *script_from_trace(const struct trace *trace);

static inline struct step *script_step(const GArray *script, guint index)
{
    return &g_array_index(script, struct step, index);
}

/* Mends what cutting broke: a free whose block is gone is dropped, and a realloc whose block is
 * gone allocates. Ids count up from 0, and the trace is a course's as far as the heap limit goes.
 */
struct trace *script_to_trace(const GArray *script);
