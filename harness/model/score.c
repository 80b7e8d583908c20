#include "model/score.h"
#include "util/list.h"
#include <math.h>

enum { MEDIAN = -1 };
#define CLOCK_SECS 25e-9

static bool counts(const struct results *results, guint trace, enum weight toward)
{
    int64_t weight = ((const struct trace_source *)results->traces->pdata[trace])->weight;
    return weight == WEIGHT_BOTH || weight == toward;
}

static double mean_util(const struct results *results, const struct entry *entry)
{
    double sum = 0, count = 0;
    for (guint i = 0; i < entry->traces->len; i++) {
        const struct row *row = entry->traces->pdata[i];
        if (counts(results, i, WEIGHT_UTIL) && row->heap_bytes != 0) {
            sum += row->util;
            count++;
        }
    }
    return count > 0 ? sum / count : NAN;
}

static guint round_count(const struct entry *entry)
{
    const GArray *samples = ((const struct row *)entry->traces->pdata[0])->samples;
    return entry->valid && samples ? samples->len : 0;
}

/* Of one round or of the medians, by the scoring's mean. With `per_yardstick`, times are counted in
 * yardsticks instead of seconds. */
static double total_kops(const struct results *results, const struct entry *entry, int trace,
                         int round, bool per_yardstick)
{
    double ops = 0, secs = 0, inverses = 0, logs = 0, count = 0;
    for (guint i = 0; i < entry->traces->len; i++) {
        if (trace == ALL_TRACES ? !counts(results, i, WEIGHT_SPEED) : (guint)trace != i)
            continue;
        const struct row *row = entry->traces->pdata[i];
        double time = round == MEDIAN ? row->secs : g_array_index(row->samples, double, round);
        if (per_yardstick)
            time /= g_array_index(row->yardstick_secs, double, round);
        ops += (double)row->ops;
        secs += time;
        inverses += time / (double)row->ops;
        logs += log((double)row->ops / time);
        count++;
    }
    if (count == 0)
        return NAN;
    if (results->scoring.mean == MEAN_HARMONIC)
        return count / inverses / 1000;
    return (results->scoring.mean == MEAN_GEOMETRIC ? exp(logs / count) : ops / secs) / 1000;
}

/* Every pass includes a reading of the clock, which ticks in steps. On a trace of a few requests
 * the rounds then agree exactly, and would claim a precision that is not there. */
static double clock_share(const struct entry *entry, int trace)
{
    double secs = 0, passes = 0;
    for (guint i = 0; i < entry->traces->len; i++)
        if (trace == ALL_TRACES || (guint)trace == i) {
            secs += ((const struct row *)entry->traces->pdata[i])->secs;
            passes++;
        }
    return passes * CLOCK_SECS / secs;
}

static struct estimate over_rounds(const struct results *results, const struct entry *base,
                                   const struct entry *entry, int trace, bool per_yardstick,
                                   double confidence)
{
    guint rounds = MIN(round_count(entry), round_count(base ? base : entry));
    g_autofree double *values = g_new(double, rounds);
    for (int round = 0; round < (int)rounds; round++)
        values[round] = total_kops(results, entry, trace, round, per_yardstick) /
                        (base ? total_kops(results, base, trace, round, per_yardstick) : 1);
    struct estimate estimate = stats_estimate(values, rounds, confidence);
    estimate.factor *= 1 + clock_share(entry, trace);
    return estimate;
}

struct estimate score_paired(const struct results *results, const struct entry *base,
                             const struct entry *entry, int trace, double confidence)
{
    return over_rounds(results, base, entry, trace, false, confidence);
}

struct estimate score_relative(const struct results *results, const struct entry *entry,
                               double confidence)
{
    struct estimate relative = over_rounds(results, NULL, entry, ALL_TRACES, true, confidence);
    struct estimate raw = over_rounds(results, NULL, entry, ALL_TRACES, false, confidence);
    relative.value *= entry->kops / raw.value;
    return relative;
}

double score_doubt(const struct results *results, const struct entry *entry)
{
    double doubt = 0;
    for (guint i = 0; entry->perf_index && entry->kops_ci && i < entry->kops_ci->len; i++) {
        double kops = g_array_index(entry->kops_ci, double, i);
        doubt = fmax(
            doubt,
            fabs(scoring_index(&results->scoring, entry->util, kops, entry->static_bytes).total -
                 entry->perf_index->total));
    }
    return doubt;
}

/* A fault costs the index, and no more than that. */
static double points_of(const struct results *results, const struct entry *entry)
{
    if (entry->valid && !entry->perf_index)
        return NAN;
    return scoring_points(&results->scoring, entry->valid ? entry->perf_index->total : 0,
                          entry_valid_traces(entry));
}

void score_entry(const struct results *results, struct entry *entry, bool gets_index)
{
    list_each (struct row, row, entry->traces) {
        row->valid = !row->fault;
        if (row->fault) {
            row->heap_bytes = -1;
            row->util = NAN;
            schema_free(&cold_usage_schema, g_steal_pointer(&row->usage));
            g_clear_pointer(&row->samples, g_array_unref);
            g_clear_pointer(&row->yardstick_secs, g_array_unref);
        }
        row->secs =
            row->samples ? stats_median((double *)row->samples->data, row->samples->len) : NAN;
        row->kops = (double)row->ops / row->secs / 1000;
    }
    entry->valid = !entry_first_fault(entry);
    entry->util = entry->valid ? mean_util(results, entry) : NAN;
    entry->kops = entry->valid ? total_kops(results, entry, ALL_TRACES, MEDIAN, false) : NAN;
    g_clear_pointer(&entry->kops_ci, g_array_unref);
    double factor = over_rounds(results, NULL, entry, ALL_TRACES, false, 0.95).factor;
    if (!isnan(entry->kops * factor))
        entry->kops_ci =
            g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(double)),
                                (double[]){entry->kops / factor, entry->kops * factor}, 2);
    g_free(entry->perf_index);
    struct perf_index index =
        scoring_index(&results->scoring, entry->util, entry->kops, entry->static_bytes);
    entry->perf_index = gets_index && !isnan(index.total) ? g_memdup2(&index, sizeof index) : NULL;
    entry->points = gets_index ? points_of(results, entry) : NAN;
}
