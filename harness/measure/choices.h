/* choices.h - what the user asked for, before anything is looked up. */
#pragma once
#include "measure/schedule.h"
#include "plugin/lab.h"
#include "plugin/terms.h"

/* The lists hold strings that outlive the command. */
struct choices {
    GPtrArray *allocators;
    bool all, system, libc, presets;
    GPtrArray *files, *folders, *suites;

    const char *scoring, *course;
    enum mean mean;
    double reference_kops, timeout, time; /* NAN unless they were chosen */
    int64_t heap_limit, pool_bytes;       /* -1 unless they were chosen */
    int bits;                             /* 0 unless it was chosen */
    bool check_only, touch, latency, work;
};

void choices_init(struct choices *choices);
void choices_clear(struct choices *choices);
typedef struct choices Choices;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Choices, choices_clear)

struct timing choices_timing(const struct choices *choices);

static inline struct lab_options choices_lab_options(const struct choices *choices)
{
    return (struct lab_options){choices->bits, choices->course};
}

/* Puts the allocators of each folder that has several in place of that folder. */
bool choices_spread(struct choices *choices, GError **error);
