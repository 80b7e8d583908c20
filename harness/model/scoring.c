#include "model/scoring.h"
#include "util/error.h"
#include "util/text.h"
#include <math.h>

#define MIB (INT64_C(1) << 20)
#define TIB (INT64_C(1) << 40)

const char *const mean_words[] = {"", "total", "harmonic", "geometric", NULL};

static const char *const combine_words[] = {"", "sum", "least", NULL};
static const char *const rounding_words[] = {"", "none", "up", "down", "nearest", NULL};

#define F(...) FIELD(struct scoring, __VA_ARGS__)
#define SHARE(member, names) F(member, REAL, .high = 1, .macros = (names))
#define RATIO(member, names) F(member, REAL, .high = 1000, .macros = (names))
#define KOPS(member, names) F(member, REAL, .high = 1e9, .macros = (names))
#define BYTES(member, least, names)                                                                \
    F(member, INT, .low = (least), .high = 0x1p62, .macros = (names))
/* clang-format off */
const struct schema scoring_schema = SCHEMA(struct scoring,
    F(name, NAME, REQUIRED),
    SHARE(util_weight, "UTIL_WEIGHT"),
    SHARE(util_min, "MIN_SPACE"),
    SHARE(util_max, "MAX_SPACE"),
    KOPS(kops_min, "MIN_SPEED/1000 MIN_THROUGHPUT"),
    KOPS(kops_max, "AVG_LIBC_THRUPUT/1000 MAX_SPEED/1000 MAX_THROUGHPUT"),
    F(reference_kops, REAL, .low = 1, .high = 1e9),
    RATIO(kops_ratio_min, "MIN_SPEED_RATIO"),
    RATIO(kops_ratio_max, "MAX_SPEED_RATIO"),
    RATIO(kops_ratio_floor, "REQ_SPEED_RATIO"),
    SHARE(util_floor, "REQ_SPACE"),
    KOPS(kops_floor, NULL),
    F(index_floor, REAL, .high = 100, .macros = "PERF_THRESHHOLD"),
    F(combine, ENUM, .words = combine_words),
    F(mean, ENUM, .words = mean_words),
    F(trace_weights, BOOL),
    F(alignment, INT, .low = 1, .high = 4096, .macros = "ALIGNMENT"),
    BYTES(heap_limit, 1, "MAX_HEAP MAX_DENSE_HEAP MAX_HEAP_SIZE"),
    BYTES(static_limit, 0, NULL),
    F(static_penalty, REAL, .high = 100),
    F(points, REAL, .high = 1e6, .macros = "POINTS_FINAL"),
    F(trace_points, REAL, .high = 1e6),
    F(rounding, ENUM, .words = rounding_words),
    F(unscored, NAME),
    F(withheld, NAME));
/* clang-format on */
#undef F

#define PLAIN .reference_kops = NAN, .combine = COMBINE_SUM, .points = 100

const struct scoring scoring_csapp = {
    .name = "csapp",
    .util_weight = .60,
    .util_min = 0,
    .util_max = 1,
    .kops_min = 0,
    .kops_max = 600,
    PLAIN,
    .mean = MEAN_TOTAL,
    .trace_weights = false,
    .alignment = 8,
    .heap_limit = 20 * MIB,
    .static_limit = -1,
    .static_penalty = 20,
    .rounding = ROUND_NONE,
};

const struct scoring scoring_cmu2013 = {
    .name = "cmu2013",
    .util_weight = .61,
    .util_min = .60,
    .util_max = .91,
    .kops_min = 3000,
    .kops_max = 13750,
    PLAIN,
    .mean = MEAN_TOTAL,
    .trace_weights = true,
    .alignment = 8,
    .heap_limit = 100 * MIB,
    .static_limit = -1,
    .static_penalty = 20,
    .rounding = ROUND_NONE,
};

const struct scoring scoring_cmu2020 = {
    .name = "cmu2020",
    .util_weight = .60,
    .util_min = .55,
    .util_max = .74,
    .kops_min = NAN,
    .kops_max = NAN,
    PLAIN,
    .mean = MEAN_HARMONIC,
    .trace_weights = true,
    .alignment = 16,
    .heap_limit = 100 * MIB,
    .kops_ratio_min = .5,
    .kops_ratio_max = .9,
    .static_limit = 128,
    .static_penalty = 20,
    .rounding = ROUND_NONE,
    .unscored = "its emulated huge heap",
};

const struct scoring scoring_psu = {
    .name = "psu",
    .util_weight = .60,
    .util_min = .50,
    .util_max = .74,
    .kops_min = NAN,
    .kops_max = NAN,
    PLAIN,
    .mean = MEAN_TOTAL,
    .trace_weights = true,
    .alignment = 16,
    .heap_limit = TIB,
    .kops_ratio_min = .3,
    .kops_ratio_max = .9,
    .static_limit = 128,
    .rounding = ROUND_UP,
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

void scoring_set_reference(struct scoring *scoring, double reference_kops)
{
    scoring->reference_kops = reference_kops;
    scoring->kops_min = scoring->kops_ratio_min * reference_kops;
    scoring->kops_max = scoring->kops_ratio_max * reference_kops;
    if (scoring->kops_ratio_floor > 0)
        scoring->kops_floor = scoring->kops_ratio_floor * reference_kops;
}

void scoring_fix_range(struct scoring *scoring)
{
    if (scoring->kops_ratio_max > 0)
        scoring->kops_min = scoring->kops_floor = 0;
    scoring->kops_ratio_min = scoring->kops_ratio_max = scoring->kops_ratio_floor = 0;
    scoring->reference_kops = NAN;
}

static double combined(const struct scoring *scoring, const struct perf_index *index)
{
    return scoring->combine == COMBINE_LEAST ? fmin(index->util, index->thru)
                                             : index->util + index->thru;
}

const char *scoring_failed_floor(const struct scoring *scoring, const struct perf_index *index,
                                 double util, double kops)
{
    if (util < scoring->util_floor)
        return text_format("%g%% utilization", 100 * scoring->util_floor);
    if (kops < scoring->kops_floor)
        return text_format("%.0f Kops", scoring->kops_floor);
    return combined(scoring, index) < scoring->index_floor
               ? text_format("an index of %g", scoring->index_floor)
               : NULL;
}

struct perf_index scoring_index(const struct scoring *scoring, double util, double kops,
                                int64_t static_bytes)
{
    TEXT_SCOPE;
    bool is_least = scoring->combine == COMBINE_LEAST;
    double excess = scoring->static_limit < 0 ? 0 : (double)(static_bytes - scoring->static_limit);
    struct perf_index index = {.util = 100 * (is_least ? 1 : scoring->util_weight) *
                                       scaled(util, scoring->util_min, scoring->util_max),
                               .thru = 100 * (is_least ? 1 : 1 - scoring->util_weight) *
                                       scaled(kops, scoring->kops_min, scoring->kops_max),
                               .penalty =
                                   excess > 0 ? fmin(excess / 8, scoring->static_penalty) : 0};
    if (scoring->withheld || isnan(index.util + index.thru))
        index.total = NAN;
    else if (!scoring_failed_floor(scoring, &index, util, kops))
        index.total = fmax(combined(scoring, &index) - index.penalty, 0);
    return index;
}

const char *scoring_spell(const struct scoring *scoring, const struct perf_index *index)
{
    const char *parts = scoring->combine == COMBINE_LEAST
                            ? text_format("min(%.1f, %.1f)", index->util, index->thru)
                            : text_format("%.1f + %4.1f", index->util, index->thru);
    if (index->total == 0 && combined(scoring, index) > fmax(index->penalty, 0))
        return text_format("%s, below a floor", parts);
    return index->penalty > 0 ? text_format("%s - %.1f", parts, index->penalty) : parts;
}

bool scoring_has_points(const struct scoring *scoring)
{
    return islessgreater(scoring->points, 100) || scoring->trace_points > 0 ||
           scoring->rounding > ROUND_NONE;
}

double scoring_points(const struct scoring *scoring, double index, unsigned valid_traces)
{
    double points = index * (isnan(scoring->points) ? 1 : scoring->points / 100) +
                    fmax(scoring->trace_points, 0) * valid_traces;
    double whole = round(points);
    if (scoring->rounding <= ROUND_NONE)
        return points;
    /* 0.6 + 0.4 need not be exactly 1. */
    if (scoring->rounding == ROUND_NEAREST || fabs(points - whole) < 1e-9)
        return whole;
    return scoring->rounding == ROUND_UP ? ceil(points) : floor(points);
}
