/* hunt.h - looks for an allocator's first real fault. Slowness is none, and nor is a full heap on
 * a trace of our choosing. */
#pragma once
#include "measure/plan.h"

struct hunt {
    struct fault *fault;       /* NULL if none was found; the caller frees it */
    const struct trace *trace; /* that it was found on; the plan holds it */
    uint64_t traces, requests; /* that were replayed to the end without the heap checker */
    unsigned full, slow;       /* traces that were given up */
    unsigned full_stand_ins;   /* of `full`, those that a plain run would score */
    bool heap_was_full;        /* that is the fault */
    bool used_checker;         /* on at least one trace, to its end */
    bool checker_printed;
};

/* Tries the plan's one allocator on the plan's traces and, if `explores`, on traces of our own,
 * which it adds to the plan. Leaves the plan set up as it was for the fault. */
bool hunt_for_fault(struct plan *plan, bool explores, uint64_t seed, struct hunt *hunt,
                    GError **error);
