#include "report/sweep_view.h"
#include "model/sweep.h"
#include "report/table.h"
#include "util/list.h"
#include "util/text.h"

static const char *figure_text(const struct entry *entry, enum merit merit)
{
    double figure = sweep_figure(entry, merit);
    if (merit == MERIT_INDEX)
        return text_format("an index of %.2f", figure);
    if (merit == MERIT_UTIL)
        return text_format("a utilization of %.2f%%", 100 * figure);
    return text_format("%s %s", cell_whole(figure), merit == MERIT_SPEED ? "Kops" : "steps");
}

static const char *lead_text(const struct entry *best, const struct entry *other, enum merit merit)
{
    double own = sweep_figure(best, merit), others = sweep_figure(other, merit);
    if (merit == MERIT_INDEX || merit == MERIT_UTIL)
        return text_format("%.3g points above", (own - others) * (merit == MERIT_UTIL ? 100 : 1));
    return merit == MERIT_SPEED ? text_format("%.1f%% faster than", 100 * (own / others - 1))
                                : text_format("%.2g%% fewer than", 100 * (1 - own / others));
}

static const char *certainty(const struct sweep *sweep)
{
    if (sweep->merit == MERIT_UTIL || sweep->merit == MERIT_WORK)
        return "The lead is beyond noise: the figure is the same in every run.";
    return sweep->is_beyond_noise ? "The lead is beyond noise."
                                  : "The lead is within noise; raise --time, or add --work.";
}

static void advise(const struct sweep *sweep, GString *out)
{
    const GPtrArray *ranked = sweep->ranked;
    const struct entry *best = ranked->pdata[0], *worst = ranked->pdata[ranked->len - 1];
    if (ranked->len == 1) {
        g_string_append_printf(out, "Best: %s, the only one without a fault.\n", best->name);
        return;
    }
    const struct entry *next = ranked->pdata[1];
    if (sweep->merit == MERIT_NONE) {
        g_string_append_printf(out, "Best: %s and %s, which tie in all that was measured.\n",
                               best->name, next->name);
        return;
    }
    g_string_append_printf(out, "Best: %s, with %s%s.\n  That is %s %s", best->name,
                           figure_text(best, sweep->merit),
                           sweep->merit >= MERIT_SPEED && best->util == next->util
                               ? " and the same utilization as the next"
                               : "",
                           lead_text(best, next, sweep->merit), next->name);
    if (worst != next && sweep->merit < MERIT_SPEED)
        g_string_append_printf(out, ", and %s the worst", lead_text(best, worst, sweep->merit));
    g_string_append_printf(out, ".\n  %s\n", certainty(sweep));
}

void sweep_advice(const struct results *results, GString *out)
{
    g_autoptr(GPtrArray) sweeps = sweeps_of(results);
    list_each (const struct sweep, sweep, sweeps)
        if (sweep->ranked->len)
            advise(sweep, out);
}
