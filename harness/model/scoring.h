/* scoring.h - the perf index, and each course's constants for it. Members are named as their JSON
 * keys, which are a course file's keys too; docs/labs.md describes each. */
#pragma once
#include "model/schema.h"
#include <stdint.h>

enum mean { MEAN_UNKNOWN, MEAN_TOTAL, MEAN_HARMONIC, MEAN_GEOMETRIC };
extern const char *const mean_words[];

/* Results of release 0.1 leave these unsaid, which means the first. */
enum combine { COMBINE_UNSAID, COMBINE_SUM, COMBINE_LEAST };
enum rounding { ROUND_UNSAID, ROUND_NONE, ROUND_UP, ROUND_DOWN, ROUND_NEAREST };

/* index = 100 (w S(util) + (1 - w) S(Kops)), where S maps min..max onto 0..1 and clamps. */
struct scoring {
    const char *name;
    double util_weight, util_min, util_max;
    double kops_min, kops_max; /* NAN when they need a reference and have none */
    double reference_kops;
    double kops_ratio_min, kops_ratio_max, kops_ratio_floor; /* of the reference; 0 without one */
    double util_floor, kops_floor, index_floor;              /* below any, the index is 0 */
    enum combine combine;
    enum mean mean;     /* of the traces' Kops */
    bool trace_weights; /* whether a trace's header says what it counts toward */
    int64_t alignment, heap_limit;
    int64_t static_limit;        /* or -1. Every 8 bytes above it cost a point ... */
    double static_penalty;       /* ... up to this many */
    double points, trace_points; /* for an index of 100, and for each valid trace */
    enum rounding rounding;      /* of the points */
    const char *unscored;        /* what else the course scores; or NULL */
    const char *withheld;        /* why there is no index; or NULL */
};

extern const struct schema scoring_schema;
extern const struct scoring scoring_csapp, scoring_cmu2013, scoring_cmu2020, scoring_psu;

const struct scoring *scoring_find(const char *name, GError **error);

/* Fixes the Kops range and floor of a scoring that needs a reference. */
void scoring_set_reference(struct scoring *scoring, double reference_kops);

/* Makes it one that needs none, before a `kops_max` is set. */
void scoring_fix_range(struct scoring *scoring);

static inline bool scoring_lacks_reference(const struct scoring *scoring)
{
    return scoring->kops_ratio_max > 0 && !(scoring->reference_kops > 0);
}

struct perf_index {
    double util, thru, penalty, total;
};

/* The total is NAN if there is no index. */
struct perf_index scoring_index(const struct scoring *scoring, double util, double kops,
                                int64_t static_bytes);

/* Which floor makes the index 0, as a phrase; or NULL. */
const char *scoring_failed_floor(const struct scoring *scoring, const struct perf_index *index,
                                 double util, double kops);

/* "56.5 + 40.0", or whatever else makes the total. */
const char *scoring_spell(const struct scoring *scoring, const struct perf_index *index);

/* Whether its points are anything but the index itself. */
bool scoring_has_points(const struct scoring *scoring);
double scoring_points(const struct scoring *scoring, double index, unsigned valid_traces);
