#include "model/judge.h"
#include "model/contest.h"
#include "util/list.h"
#include <math.h>

/* The chance of any false verdict in a whole table is shared among its rows and figures, the two
 * estimates of each, and the times at which a run may stop. Those overlap, and so count as fewer.
 */
#define RISK 0.05
enum { ESTIMATES = 2, STOPS = 6 };

/* Memory within this factor of the least is no reason to choose a slower row. */
#define CLOSE 1.03

/* A replay repeats itself more closely than it does the program. So a difference counts only above
 * this share of the program's own memory, and this many bytes. */
#define REPLAY_ERROR 0.03
enum { REPLAY_ERROR_BYTES = 512 << 10 };

static double confidence(const struct results *results)
{
    double rivals = MAX(results->allocators->len - 1, 1);
    return 1 - RISK / (rivals * QUANTITIES * ESTIMATES * (results->program->runs > 0 ? 1 : STOPS));
}

struct difference judge_ratio(enum quantity quantity, double old, struct estimate ratio,
                              double least_share)
{
    struct difference difference = {ratio.value, ratio.value / ratio.factor,
                                    ratio.value * ratio.factor, VERDICT_UNCLEAR};
    double change = fabs(ratio.value - 1);
    if (isnan(ratio.value))
        difference.verdict = VERDICT_NONE;
    else if (change > least_share && change * old > quantities[quantity].least_amount &&
             (difference.low > 1 || difference.high < 1))
        difference.verdict = ratio.value > 1 ? VERDICT_WORSE : VERDICT_BETTER;
    return difference;
}

/* Pairing by round cancels a drifting machine, but costs half the degrees of freedom. The narrower
 * estimate stands. */
static struct difference judge_rows(const struct results *results, const struct entry *old,
                                    const struct entry *new, enum quantity quantity)
{
    const struct gauge *before = gauge_of(old, quantity), *after = gauge_of(new, quantity);
    guint count = MIN(gauge_count(before), gauge_count(after));
    if (!count || old == new)
        return (struct difference){NAN, NAN, NAN, VERDICT_NONE};
    const double *olds = (double *)before->samples->data, *news = (double *)after->samples->data;
    g_autofree double *ratios = g_new(double, count);
    for (guint i = 0; i < count; i++)
        ratios[i] = news[i] / olds[i];
    struct estimate paired = stats_estimate(ratios, count, confidence(results));
    struct estimate apart = stats_ratio(olds, count, news, count, confidence(results));
    return judge_ratio(quantity, before->value, paired.factor < apart.factor ? paired : apart,
                       quantities[quantity].least_share);
}

void judge_gauge(struct gauge *gauge)
{
    guint count = gauge_count(gauge);
    struct estimate estimate =
        stats_estimate(count ? (double *)gauge->samples->data : NULL, count, 0.95);
    gauge->value = estimate.value;
    g_clear_pointer(&gauge->ci, g_array_unref);
    if (!isfinite(estimate.factor))
        return;
    double ends[] = {estimate.value / estimate.factor, estimate.value * estimate.factor};
    gauge->ci = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *ends), ends, 2);
}

enum quantity judge_speed_quantity(const struct program *program)
{
    return program->load ? WALL_TIME : CPU_TIME;
}

static double value_of(const struct entry *entry, enum quantity quantity)
{
    return entry ? gauge_of(entry, quantity)->value : INFINITY;
}

static bool is_running(const struct entry *entry, enum quantity quantity)
{
    return entry->valid && !entry->usage->dropped && gauge_count(gauge_of(entry, quantity));
}

static bool beats_glibc(const struct entry *entry, enum quantity quantity)
{
    return is_running(entry, quantity) &&
           gauge_of(entry, quantity)->vs_glibc.verdict == VERDICT_BETTER;
}

static const struct entry *best(const struct results *results, enum quantity quantity,
                                bool (*qualifies)(const struct entry *, enum quantity))
{
    const struct entry *least = NULL;
    list_each (const struct entry, entry, results->allocators)
        if (qualifies(entry, quantity) && value_of(entry, quantity) < value_of(least, quantity))
            least = entry;
    double close = quantities[quantity].is_memory ? CLOSE * value_of(least, quantity) : 0;
    enum quantity speed = judge_speed_quantity(results->program);
    list_each (const struct entry, entry, results->allocators)
        if (qualifies(entry, quantity) && value_of(entry, quantity) <= close &&
            value_of(entry, speed) < value_of(least, speed))
            least = entry;
    return least;
}

const struct entry *judge_leader(const struct results *results, enum quantity quantity)
{
    return best(results, quantity, is_running);
}

static bool beats_without_waiting(const struct entry *entry, enum quantity quantity)
{
    return beats_glibc(entry, quantity) &&
           gauge_of(entry, WALL_TIME)->vs_glibc.verdict != VERDICT_WORSE;
}

static const char *choose_smallest(const struct results *results)
{
    const struct entry *entry = best(results, PEAK_MEMORY, beats_glibc);
    entry = entry ? entry : best(results, MEAN_MEMORY, beats_glibc);
    return entry ? entry->name : NULL;
}

static const char *choose_fastest(const struct results *results)
{
    const struct entry *entry =
        best(results, judge_speed_quantity(results->program), beats_without_waiting);
    entry = entry ? entry : best(results, WALL_TIME, beats_glibc);
    entry = entry ? entry : best(results, CPU_TIME, beats_without_waiting);
    entry = entry ? entry : best(results, CPU_TIME, beats_glibc);
    return entry ? entry->name : NULL;
}

void judge_results(struct results *results)
{
    const struct entry *glibc = results->allocators->pdata[0];
    list_each (struct entry, entry, results->allocators)
        for (enum quantity quantity = 0; quantity < QUANTITIES; quantity++) {
            struct gauge *gauge = &entry->usage->gauges[quantity];
            judge_gauge(gauge);
            gauge->vs_glibc = judge_rows(results, glibc, entry, quantity);
        }
    results->program->smallest = choose_smallest(results);
    results->program->fastest = choose_fastest(results);
}

static struct difference judge_passes(const struct contest *contest, const struct entry *entry,
                                      enum quantity quantity)
{
    const struct entry *glibc = contest->results.allocators->pdata[0];
    if (!contest->has_glibc || entry == glibc || !gauge_count(gauge_of(entry, quantity)))
        return (struct difference){NAN, NAN, NAN, VERDICT_NONE};
    const struct gauge *old = gauge_of(glibc, quantity), *new = gauge_of(entry, quantity);
    double rivals = contest->results.allocators->len - 1;
    struct estimate ratio =
        stats_ratio((double *)old->samples->data, gauge_count(old), (double *)new->samples->data,
                    gauge_count(new), 1 - RISK / (rivals * G_N_ELEMENTS(cold_quantities)));
    double whole = fmax(contest_own(contest, quantity), old->value);
    return judge_ratio(quantity, old->value, ratio,
                       fmax(REPLAY_ERROR * whole, REPLAY_ERROR_BYTES) / old->value);
}

void judge_replays(struct results *results)
{
    g_autoptr(GPtrArray) contests = contests_of(results);
    list_each (struct contest, contest, contests) {
        list_each (struct entry, entry, contest->results.allocators)
            for (size_t i = 0; entry->valid && i < G_N_ELEMENTS(cold_quantities); i++)
                entry->usage->gauges[cold_quantities[i]].vs_glibc =
                    judge_passes(contest, entry, cold_quantities[i]);
        contest->source->smallest = choose_smallest(&contest->results);
    }
}

bool judge_is_more_typical(const struct usage *usage, double peak)
{
    const GArray *peaks = usage->gauges[PEAK_MEMORY].samples, *drawn = usage->timeline_rss_bytes;
    double median = stats_median((double *)peaks->data, peaks->len), drawn_peak = 0;
    for (guint i = 0; drawn && i < drawn->len; i++)
        drawn_peak = fmax(drawn_peak, g_array_index(drawn, double, i));
    return fabs(peak - median) < fabs(drawn_peak - median);
}
