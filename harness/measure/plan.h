/* plan.h - one run: its allocators, traces and scoring, worked out from what the user asked for. */
#pragma once
#include "plugin/plugin.h"
#include "trace/trace.h"

#define DEFAULT_TIME 0.2
#define DEFAULT_TIMEOUT 30.0
#define DEFAULT_HANG 3.0

/* What the user asked for. The lists hold strings that outlive the plan. */
struct choices {
    GPtrArray *allocators;
    bool all, system, libc;
    GPtrArray *files, *folders, *suites;
    const char *scoring, *mean;
    double reference_kops;
    int bits;
    struct settings settings; /* `time` and `timeout` are 0 unless they were chosen */
    bool check_only, latency, heap_check;
};

void choices_init(struct choices *choices);
void choices_clear(struct choices *choices);
#define CHOICES_AUTO __attribute__((cleanup(choices_clear))) struct choices

struct plan {
    GPtrArray *plugins, *traces; /* it owns both */
    struct edition edition;
    const char *suite; /* a name for the set of traces */
    struct settings settings;
    bool time_is_default; /* then timing may stop early, once it is precise */
    bool is_grading;      /* then timing serves the score alone, and workers are not believed */
    bool has_stand_ins;   /* no one chose the traces, and they are no course's own */
    bool bounds_memory;   /* resident memory is measured several times, for an interval */
    bool latency;
    uint32_t check_every;  /* requests between calls of the allocator's heap checker; 0: none */
    uint32_t extra_passes; /* unchecked ones, after the two that check */
    bool omits_backtraces;
    double hang_secs;
    const char *options; /* those that a command needs in order to repeat a fault */
};

void plan_init(struct plan *plan, const struct choices *choices);
void plan_clear(struct plan *plan);
#define PLAN_AUTO __attribute__((cleanup(plan_clear))) struct plan

/* All of the steps below, with the default allocators if none is named. */
bool plan_make(struct plan *plan, const struct choices *choices, GError **error);

/* The steps, in order. Each lab folder among the plugins has a say in the scoring and traces. */
struct plugin *plan_add_plugin(struct plan *plan, struct plugin *plugin); /* NULL stays NULL */
bool plan_choose_edition(struct plan *plan, const struct choices *choices, GError **error);
bool plan_load_traces(struct plan *plan, const struct choices *choices, GError **error);
bool plan_build(struct plan *plan, GError **error);

/* The course's list: the first lab folder's, else the edition's. */
GStrv plan_standard_traces(const struct plan *plan);

/* The heap that an allocator gets on this trace; 0 is all that a worker can reserve. */
uint64_t plan_heap_limit(const struct plan *plan, const struct trace *trace);
