#include "model/sweep.h"
#include "model/score.h"
#include "util/list.h"
#include "util/text.h"
#include <math.h>
#include <string.h>

double sweep_figure(const struct entry *entry, enum merit merit)
{
    if (merit == MERIT_INDEX)
        return entry->perf_index ? entry->perf_index->total : NAN;
    if (merit == MERIT_WORK)
        return entry->work < 0 ? NAN : (double)entry->work;
    return merit == MERIT_UTIL ? entry->util : entry->kops;
}

const char *sweep_value(const struct entry *entry, const char *key)
{
    for (guint i = 0; entry->settings && i < entry->settings->len; i++)
        if (g_str_has_prefix(entry->settings->pdata[i], text_format("%s=", key)))
            return (const char *)entry->settings->pdata[i] + strlen(key) + 1;
    return NULL;
}

static enum merit first_difference(const struct entry *one, const struct entry *other)
{
    enum merit merit = 0;
    while (merit < MERIT_NONE &&
           !islessgreater(sweep_figure(one, merit), sweep_figure(other, merit)))
        merit++;
    return merit;
}

static int best_first(const void *a, const void *b)
{
    const struct entry *one = *(struct entry *const *)a, *other = *(struct entry *const *)b;
    enum merit merit = first_difference(one, other);
    if (merit == MERIT_NONE)
        return 0;
    return (sweep_figure(one, merit) > sweep_figure(other, merit)) == (merit != MERIT_WORK) ? -1
                                                                                            : 1;
}

/* Utilization and work are the same in every run. */
static bool leads_beyond_noise(const struct results *results, const struct entry *best,
                               const struct entry *other)
{
    enum merit merit = first_difference(best, other);
    struct estimate ratio = score_paired(results, other, best, ALL_TRACES, 0.95);
    if (merit == MERIT_INDEX)
        return best->perf_index->total - other->perf_index->total >
               hypot(score_doubt(results, best), score_doubt(results, other));
    return merit == MERIT_SPEED ? ratio.value > ratio.factor : merit != MERIT_NONE;
}

static const char *find_key(const GPtrArray *entries)
{
    const char *found = NULL;
    list_each (const struct entry, entry, entries)
        for (guint i = 0; entry->settings && i < entry->settings->len; i++) {
            const char *setting = entry->settings->pdata[i],
                       *key = text_format("%.*s", (int)strcspn(setting, "="), setting);
            list_each (const struct entry, other, entries) {
                if (g_strcmp0(sweep_value(entry, key), sweep_value(other, key)) == 0)
                    continue;
                if (found && !g_str_equal(found, key))
                    return NULL;
                found = key;
            }
        }
    return found;
}

static void judge(const struct results *results, struct sweep *sweep)
{
    list_each (const struct entry, entry, sweep->entries)
        list_add(sweep->ranked, entry->valid ? entry : NULL);
    g_ptr_array_sort(sweep->ranked, best_first);
    sweep->key = find_key(sweep->entries);
    sweep->merit = sweep->ranked->len > 1
                       ? first_difference(sweep->ranked->pdata[0], sweep->ranked->pdata[1])
                       : MERIT_NONE;
    sweep->is_beyond_noise = sweep->merit != MERIT_NONE;
    for (guint i = 1; i < sweep->ranked->len; i++)
        sweep->is_beyond_noise &=
            leads_beyond_noise(results, sweep->ranked->pdata[0], sweep->ranked->pdata[i]);
}

static void free_sweep(void *data)
{
    struct sweep *sweep = data;
    g_ptr_array_unref(sweep->entries);
    g_ptr_array_unref(sweep->ranked);
    g_free(sweep);
}

static bool share_source(const struct entry *one, const struct entry *other)
{
    return (one->origin == ORIGIN_SOURCE || one->origin == ORIGIN_BUNDLED) &&
           g_strcmp0(one->id, other->id) == 0 && g_strcmp0(one->path, other->path) == 0;
}

GPtrArray *sweeps_of(const struct results *results)
{
    GPtrArray *sweeps = g_ptr_array_new_with_free_func(free_sweep);
    list_each (const struct entry, first, results->allocators) {
        g_autoptr(GPtrArray) entries = g_ptr_array_new();
        bool differs = false;
        list_each (const struct entry, entry, results->allocators)
            if (!results->program && share_source(first, entry)) {
                list_add(entries, entry);
                differs |= entry->settings && first->settings &&
                           !g_str_equal(entry_settings_text(first), entry_settings_text(entry));
            }
        if (!differs || entries->pdata[0] != first)
            continue;
        struct sweep sweep = {.entries = g_steal_pointer(&entries), .ranked = g_ptr_array_new()};
        judge(results, &sweep);
        list_add(sweeps, g_memdup2(&sweep, sizeof sweep));
    }
    return sweeps;
}
