/* replay.h - checks one allocator on one trace, in a fresh worker. */
#pragma once
#include "supervise/subject.h"

struct child;

struct check_options {
    struct time_limits limits;
    uint32_t checker_every; /* requests between calls of the allocator's heap checker; 0: none */
    uint32_t extra_passes;  /* unchecked ones, after the two that check */
    size_t output_cap;      /* how much to keep of what the allocator prints */
    bool omits_backtraces;
    bool clocks_requests; /* for `requests_ns` */
    struct child **kept;  /* where a sandbox waits for the same thread's next check; or NULL */
};

static inline struct check_options check_options_of(const struct terms *terms)
{
    return (struct check_options){.limits = time_limits_of(terms)};
}

/* Resident memory through one cold pass, start-up memory included. */
struct curve {
    uint64_t peak_bytes, mean_bytes, end_bytes; /* the mean is 0 for a trace with no times */
    bool has_own_threads;                       /* which follow the real clock */
    GArray *secs, *bytes;                       /* doubles: the most in each step of time */
};

/* The allocator shares the worker's memory, so these have been held against the trace. */
struct replay {
    struct fault *fault;     /* NULL if it is valid */
    bool heap_was_full;      /* the fault is what came of mem_sbrk's refusal, in the same request */
    char *output;            /* what the allocator printed; or NULL */
    uint32_t emulated_kinds; /* a bit for each enum op_kind that its malloc stood in for */

    uint64_t footprint_bytes;      /* the heap's size, or the peak growth of resident memory */
    uint64_t unchanged_heap_bytes; /* after mm_init, if no request asked for more; else 0 */
    uint64_t startup_bytes;   /* resident before the first request; 0 if the system cannot tell */
    bool has_unwritten_pages; /* there was too little memory to fill the huge blocks */
    const char *served_by;    /* interned */
    struct curve curve;       /* if the subject is cold */

    uint64_t pass_ns;     /* at least this much of the address pass was the allocator's */
    uint64_t requests_ns; /* its own time in the payload pass, or 0 */
    uint64_t placement;   /* for a timer */
};

struct replay replay_check(struct subject subject, const struct check_options *options);

/* Ends what `kept` was left with, which may be NULL. */
void replay_release(struct child *kept);

/* A cold pass and no other, for any trace. With `is_paced` it takes as long as the recording did.
 * `levels` may be NULL; it gets the resident memory after each request. */
struct replay replay_cold(struct subject subject, bool is_paced, uint64_t *levels);

void replay_clear(struct replay *replay);
typedef struct replay Replay;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Replay, replay_clear)

/* `requests_ns` again, with none of the page faults of a heap of that size. 0 if it fails now. */
uint64_t replay_clock_requests(struct subject subject, uint64_t heap_bytes);

/* The state after one request. */
struct placed {
    uint64_t offset; /* of the block from the heap's base */
    uint64_t heap_bytes;
};

/* Where every block of a valid replay lay in the simulated heap. */
struct survey {
    struct placed *steps;                  /* one for each request */
    uint64_t first_heap_bytes, heap_bytes; /* after mm_init, and at the end */
    uint32_t alignment;

    /* By the allocator's own walker at the trace's peak, if it has one whose figures can be true.
     */
    bool is_walked;
    uint64_t used_bytes, tag_bytes, free_bytes; /* tags are those of used blocks */
};

/* NULL if the allocator, or its walker, faults. */
struct survey *replay_survey(struct subject subject);

void survey_free(struct survey *survey);
typedef struct survey Survey;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)
