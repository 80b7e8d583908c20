/* scoring.h - the perf index, and each course's constants for it. */
#pragma once
#include "model/schema.h"
#include <stdint.h>

enum mean { MEAN_UNKNOWN, MEAN_TOTAL, MEAN_HARMONIC, MEAN_GEOMETRIC };
extern const char *const mean_words[];

/* index = 100 (w S(util) + (1 - w) S(Kops)), where S maps min..max onto 0..1 and clamps. */
struct scoring {
    const char *name;
    double util_weight, util_min, util_max;
    double kops_min, kops_max; /* NAN when they need a reference and have none */
    double reference_kops;
    enum mean mean;     /* of the traces' Kops */
    bool trace_weights; /* whether a trace's header says what it counts toward */
    int64_t alignment, heap_limit;
};

extern const struct schema scoring_schema;
extern const struct scoring scoring_csapp, scoring_cmu2013, scoring_cmu2020, scoring_psu;

const struct scoring *scoring_find(const char *name, GError **error);

struct perf_index {
    double util, thru, total;
};

struct perf_index scoring_index(const struct scoring *scoring, double util, double kops);
