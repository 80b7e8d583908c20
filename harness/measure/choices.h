/* choices.h - what the user asked for, before anything is looked up. */
#pragma once
#include "measure/schedule.h"
#include "plugin/terms.h"

/* The lists hold strings that outlive the command. */
struct choices {
    GPtrArray *allocators;
    bool all, system, libc, presets;
    GPtrArray *files, *folders, *suites;

    const char *scoring;
    enum mean mean;
    double reference_kops, timeout, time; /* NAN unless they were chosen */
    int64_t heap_limit;                   /* -1 unless it was chosen */
    int bits;                             /* 0 unless it was chosen */
    bool check_only, touch, latency;
};

void choices_init(struct choices *choices);
void choices_clear(struct choices *choices);
typedef struct choices Choices;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Choices, choices_clear)

struct timing choices_timing(const struct choices *choices);
