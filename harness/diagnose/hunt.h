/* hunt.h - looks for an allocator's first real fault. A full heap and slowness are none. */
#pragma once
#include "measure/plan.h"

struct hunt {
    struct fault *fault;       /* NULL if none was found; the caller frees it */
    const struct trace *trace; /* that it was found on; the plan holds it */
    uint64_t traces, requests; /* that were replayed to the end without the heap checker */
    unsigned full, slow;       /* traces that were given up */
    bool used_checker;
};

/* Tries the plan's one allocator on the plan's traces and, if `explores`, on traces of our own,
 * which it adds to the plan. Leaves the plan set up as it was for the fault. */
bool hunt_for_fault(struct plan *plan, bool explores, uint64_t seed, struct hunt *hunt,
                    GError **error);
