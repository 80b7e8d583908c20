/* hunt.h - looks for an allocator's first real fault. Slowness is none, and nor is a full heap on a
 * trace of our choosing. */
#pragma once
#include "measure/inputs.h"
#include "supervise/replay.h"

struct hunt {
    GPtrArray *traces; /* the inputs' and then ours */
    GPtrArray *ours;

    struct fault *fault;          /* NULL if none was found */
    struct subject subject;       /* that it was found on */
    struct check_options options; /* that show it */
    bool heap_was_full;           /* that is the fault */

    uint64_t finished, requests; /* that were replayed to the end without the heap checker */
    unsigned full, slow;         /* traces that were given up */
    unsigned full_stand_ins;     /* of `full`, those that a plain run would score */
    bool used_checker;           /* on at least one trace, to its end */
    bool checker_printed;
};

void hunt_clear(struct hunt *hunt);
typedef struct hunt Hunt;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Hunt, hunt_clear)

enum hunt_range { HUNT_GIVEN_TRACES, HUNT_OUR_TRACES_TOO };

/* For the one allocator of `inputs`. */
bool hunt_for_fault(const struct inputs *inputs, enum hunt_range range, uint64_t seed,
                    struct hunt *hunt, GError **error);
