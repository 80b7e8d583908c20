/* run.h - every allocator is checked on every trace, then timed. */
#pragma once
#include "measure/inputs.h"
#include "supervise/pool.h"
#include "supervise/replay.h"

/* One allocator on one trace. */
struct cell {
    struct subject subject;
    struct row *row;
    struct replay replay;    /* its fault has gone to the row */
    struct usage *usage;     /* of its cold passes; that goes to the row too */
    struct pool_search pool; /* all 0 if there was none */
    uint64_t pass_ns;        /* as last measured */
    bool is_reclocked;       /* `replay.requests_ns` has been confirmed */
};

/* Checked allocators, with results that are complete but for their times. */
struct run {
    const struct inputs *inputs;
    struct check_options checks;
    struct timing timing;
    guint allocators, traces;
    struct cell *cells; /* by allocator, then by trace */
    struct results *results;
};

/* Results that describe the machine, the terms and the traces, and have no allocators yet. */
struct results *run_describe(const struct inputs *inputs, const struct timing *timing);

/* Checks every allocator, on every core. The run refers to the inputs until it is freed. */
struct run *run_check(const struct inputs *inputs, struct check_options checks,
                      const struct timing *timing);

void run_free(struct run *run);
typedef struct run Run;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)

/* Shows on stderr what the allocators printed while they were checked. */
void run_show_output(const struct run *run);

/* Replaces each bare source that faulted at 64 bit by its 32-bit build, if that is valid. `inputs`
 * are the run's own. */
bool run_retry_at_32(struct run *run, struct inputs *inputs, GError **error);

/* Times what is valid, as the run's timing says, and hands over the results. */
struct results *run_finish(struct run *run);

/* run_check with the terms' own limits, run_show_output and run_finish. */
struct results *run_all(const struct inputs *inputs, const struct timing *timing);

/* Measures one of the allocators again, by itself and without showing its output. */
struct entry *run_alone(const struct inputs *inputs, guint allocator, const struct timing *timing);

/* Brings an entry's totals up to date with its rows. */
void run_score(const struct run *run, guint allocator);

static inline struct cell *run_cell(const struct run *run, guint allocator, guint trace)
{
    return &run->cells[allocator * run->traces + trace];
}

static inline struct entry *run_entry(const struct run *run, guint allocator)
{
    return run->results->allocators->pdata[allocator];
}
