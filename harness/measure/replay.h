/* replay.h - checks one allocator on one trace, in a fresh worker. */
#pragma once
#include "measure/worker.h"

struct replay {
    struct fault *fault; /* NULL if it is valid; the caller frees it */
    bool heap_was_full;  /* the fault is what came of mem_sbrk's refusal, in the same request */
    bool is_uncounted;   /* its resident memory could not be measured */
    uint64_t footprint_bytes, startup_bytes;
    uint64_t pass_ns;         /* a first guess at a timed pass */
    uint64_t address_pass_ns; /* at least this much of that pass was the allocator's */
    uint64_t placement;
    uint64_t requests_ns; /* the allocator's own time in the payload pass, or 0 if that was not
                             clocked */
    uint32_t emulated_kinds;
    const char *served_by;
    const char *output; /* what the allocator printed, cut to `output_cap` bytes; or NULL */
};

struct replay replay_check(const struct plan *plan, const struct plugin *plugin,
                           const struct trace *trace, size_t output_cap);

/* The allocator's own time in a payload pass with no page faults, or 0 if it fails now. */
uint64_t replay_clock_requests(const struct plan *plan, const struct plugin *plugin,
                               const struct trace *trace, uint64_t heap_bytes);

/* The allocator shares the worker's memory, so what a worker reports is held against the trace. */
bool replay_is_believable(const struct worker *worker, const struct trace *trace);

/* A worker that has only loaded the allocator, so its mailbox describes it. NULL if that failed. */
struct worker *replay_load(const struct plugin *plugin);

/* The file that serves a production allocator here, or NULL if it is not installed. */
const char *replay_find_library(const struct catalog_item *item, int bits);
