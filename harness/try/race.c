#include "try/race.h"
#include "model/judge.h"
#include "util/list.h"
#include <math.h>

/* Stopping at any round that looks good would find differences that are not there. */
static const unsigned stops[] = {3, 5, 8, 12, 18, 27, 40, 60, 90, 135, 200, 300, 450, 700, 1000};

/* No difference is worth more runs to find once the interval is within this of 1. */
static const double narrow[QUANTITIES] = {
    [PEAK_MEMORY] = 0.025, [CPU_TIME] = 0.05, [WALL_TIME] = 0.05};

/* A row stays in while it may yet beat the leader by this factor. */
#define WORTHWHILE 1.05

/* Threads make memory vary in steps, which three runs may all miss. */
unsigned race_least_rounds(const struct program *program, enum lap lap)
{
    return lap == LAP_TIME || program->threaded ? 5 : 3;
}

unsigned race_most_rounds(enum lap lap)
{
    return lap == LAP_MEMORY ? 27 : stops[G_N_ELEMENTS(stops) - 1];
}

static bool is_settled(const struct results *results, enum quantity quantity)
{
    const struct entry *glibc = results->allocators->pdata[0];
    double room = fmax(narrow[quantity],
                       quantities[quantity].least_amount / gauge_of(glibc, quantity)->value);
    list_each (const struct entry, entry, results->allocators) {
        const struct difference *difference = &gauge_of(entry, quantity)->vs_glibc;
        if (race_has(entry) && difference->verdict == VERDICT_UNCLEAR &&
            !(difference->low > 1 - room && difference->high < 1 + room))
            return false;
    }
    return true;
}

static bool is_stop(unsigned rounds)
{
    for (size_t i = 0; i < G_N_ELEMENTS(stops); i++)
        if (stops[i] == rounds)
            return true;
    return false;
}

bool race_wants_lap(const struct results *results, enum lap lap, unsigned rounds_done,
                    bool has_time)
{
    const struct program *program = results->program;
    if (program->runs > 0)
        return rounds_done < program->runs;
    if (rounds_done < race_least_rounds(program, lap))
        return true;
    if (!has_time || rounds_done >= race_most_rounds(lap))
        return false;
    return !is_stop(rounds_done) ||
           !(lap == LAP_MEMORY ? is_settled(results, PEAK_MEMORY)
                               : is_settled(results, CPU_TIME) && is_settled(results, WALL_TIME));
}

/* How much one run's logarithm varies, as a typical row shows it. One round shows nothing. */
static double noise(const struct results *results, enum quantity quantity)
{
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(double));
    list_each (const struct entry, entry, results->allocators) {
        const struct gauge *gauge = gauge_of(entry, quantity);
        for (guint i = 1; i < gauge_count(gauge); i++) {
            const double *sample = &g_array_index(gauge->samples, double, i);
            g_array_append_vals(steps, (double[]){fabs(log(sample[0] / sample[-1]))}, 1);
        }
    }
    if (!steps->len)
        return quantities[quantity].is_memory ? 0.06 : 0.25;
    return stats_median((double *)steps->data, steps->len);
}

static bool may_win(const struct results *results, const struct entry *entry,
                    enum quantity quantity, double doubt)
{
    const struct entry *leader = judge_leader(results, quantity);
    return entry == leader || gauge_of(entry, quantity)->value / doubt * WORTHWHILE <
                                  gauge_of(leader, quantity)->value;
}

void race_drop(struct results *results, unsigned rounds_done)
{

    g_autoptr(GPtrArray) behind = g_ptr_array_new();
    list_each (const struct entry, entry, results->allocators) {
        bool stays = entry == results->allocators->pdata[0] || !race_has(entry);
        for (enum quantity quantity = 0; quantity < QUANTITIES && !stays; quantity++)
            stays = may_win(results, entry, quantity,
                            exp(1.5 * noise(results, quantity) * sqrt(2.0 / rounds_done)));
        list_add(behind, stays ? NULL : entry);
    }
    list_each (struct entry, entry, behind)
        entry->usage->dropped = true;
}
