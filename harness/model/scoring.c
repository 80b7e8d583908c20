#include "model/scoring.h"
#include "util/error.h"
#include <math.h>

#define MIB (INT64_C(1) << 20)
#define TIB (INT64_C(1) << 40)

const char *const mean_words[] = {"", "total", "harmonic", "geometric", NULL};

#define F(...) FIELD(struct scoring, __VA_ARGS__)
const struct schema scoring_schema =
    SCHEMA(struct scoring, F(name, NAME, REQUIRED), F(util_weight, REAL), F(util_min, REAL),
           F(util_max, REAL), F(kops_min, REAL), F(kops_max, REAL), F(reference_kops, REAL),
           F(mean, ENUM, .words = mean_words), F(trace_weights, BOOL), F(alignment, INT),
           F(heap_limit, INT));
#undef F

const struct scoring scoring_csapp = {
    .name = "csapp",
    .util_weight = .60,
    .util_min = 0,
    .util_max = 1,
    .kops_min = 0,
    .kops_max = 600,
    .reference_kops = NAN,
    .mean = MEAN_TOTAL,
    .trace_weights = false,
    .alignment = 8,
    .heap_limit = 20 * MIB,
};

const struct scoring scoring_cmu2013 = {
    .name = "cmu2013",
    .util_weight = .61,
    .util_min = .60,
    .util_max = .91,
    .kops_min = 3000,
    .kops_max = 13750,
    .reference_kops = NAN,
    .mean = MEAN_TOTAL,
    .trace_weights = true,
    .alignment = 8,
    .heap_limit = 100 * MIB,
};

const struct scoring scoring_cmu2020 = {
    .name = "cmu2020",
    .util_weight = .60,
    .util_min = .55,
    .util_max = .74,
    .kops_min = NAN,
    .kops_max = NAN,
    .reference_kops = NAN,
    .mean = MEAN_HARMONIC,
    .trace_weights = true,
    .alignment = 16,
    .heap_limit = 100 * MIB,
};

const struct scoring scoring_psu = {
    .name = "psu",
    .util_weight = .60,
    .util_min = .50,
    .util_max = .74,
    .kops_min = NAN,
    .kops_max = NAN,
    .reference_kops = NAN,
    .mean = MEAN_TOTAL,
    .trace_weights = true,
    .alignment = 16,
    .heap_limit = TIB,
};

const struct scoring *scoring_find(const char *name, GError **error)
{
    static const struct scoring *const all[] = {&scoring_csapp, &scoring_cmu2013, &scoring_cmu2020,
                                                &scoring_psu};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        if (g_ascii_strcasecmp(all[i]->name, name) == 0)
            return all[i];
    error_set(error, "there is no scoring called %s; `bench list` shows them", name);
    return NULL;
}

static double scaled(double value, double low, double high)
{
    return CLAMP((value - low) / (high - low), 0, 1);
}

struct perf_index scoring_index(const struct scoring *scoring, double util, double kops)
{
    struct perf_index index = {
        .util = 100 * scoring->util_weight * scaled(util, scoring->util_min, scoring->util_max),
        .thru =
            100 * (1 - scoring->util_weight) * scaled(kops, scoring->kops_min, scoring->kops_max)};
    index.total = index.util + index.thru;
    return index;
}
