/* run.h - carries out a plan: every allocator is checked on every trace, then timed. */
#pragma once
#include "measure/replay.h"

/* One allocator on one trace. */
struct cell {
    const struct plugin *plugin;
    const struct trace *trace;
    struct row *row;
    struct replay replay; /* its times are kept up to date by the rounds */
    bool is_reclocked;    /* `replay.requests_ns` has been confirmed */
};

struct run {
    const struct plan *plan;
    struct results *results; /* complete, if untimed, after run_check */
    struct cell *cells;      /* by allocator, then by trace */
};

/* Results that describe the machine, the scoring and the traces, and have no allocators yet. */
struct results *run_describe(const struct plan *plan);

/* Checks on every core. The run refers to the plan until it is finished. */
void run_check(struct run *run, const struct plan *plan);

/* Shows on stderr what the allocators printed while they were checked. */
void run_show_output(const struct run *run);

/* Replaces each bare source that faulted at 64 bit by its 32-bit build, if that is valid. */
bool run_retry_at_32(struct run *run, GError **error);

/* Times what is valid, unless the plan is untimed, and hands over the results. */
struct results *run_finish(struct run *run);

/* run_check, run_show_output and run_finish. */
struct results *run_plan(const struct plan *plan);

/* Measures one of the plan's allocators again, by itself and without showing its output. */
struct entry *run_alone(const struct plan *plan, const struct plugin *plugin);

/* Brings an entry's totals up to date with its rows. */
void run_score(const struct run *run, guint allocator);

static inline struct cell *run_cell(const struct run *run, guint allocator, guint trace)
{
    return &run->cells[allocator * run->plan->traces->len + trace];
}
