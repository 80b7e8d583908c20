/* observation.h - a replay of an allocator that was built for observing, with all that it did. */
#pragma once
#include "model/access.h"
#include "supervise/replay.h"

struct observation {
    struct access *accesses; /* in order. Kinds and requests are in range, and the rest is raw */
    uint32_t count;
    bool is_cut_short; /* there was no room for more */

    uint64_t heap_base, heap_bytes; /* as the replay ended */
    uint64_t library_start, library_end;
    struct fault *fault; /* or NULL */
};

/* Only overruns, stores outside the heap, and returns. */
#define OBSERVE_HARM_ALONE UINT32_MAX

/* Reads are logged from request `reads_from` on. */
struct observation *observation_make(struct subject subject, const struct check_options *options,
                                     uint32_t reads_from);

void observation_free(struct observation *observation);
typedef struct observation Observation;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Observation, observation_free)
