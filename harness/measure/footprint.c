#include "measure/footprint.h"

#include "util/stats.h"
#include <math.h>
#include <unistd.h>

enum { REPEATS = 4, ROUNDING_PAGES = 2 };

struct repeats {
    const struct run *run;
    guint allocator;
    double utils[REPEATS + 1];
};

/* As a share of the first measurement, since what lifts a footprint to whole pages is not redone.
 */
static void repeat(size_t index, void *context)
{
    struct repeats *repeats = context;
    const struct run *run = repeats->run;
    double sum = 0, first_sum = 0;
    for (guint trace = 0; trace < run->plan->traces->len; trace++) {
        const struct cell *cell = run_cell(run, repeats->allocator, trace);
        struct replay again = replay_check(run->plan, cell->plugin, cell->trace, 0);
        double growth = (double)again.footprint_bytes - (double)cell->replay.footprint_bytes;
        if (!again.fault && cell->row->heap_bytes > 0) {
            sum += (double)cell->row->peak_bytes / fmax((double)cell->row->heap_bytes + growth, 1);
            first_sum += cell->row->util;
        }
        fault_free(again.fault);
    }
    repeats->utils[index + 1] = sum / first_sum;
}

/* Repeats can agree exactly, and still be a page or two from another library's. */
static double rounding_share(const struct entry *entry)
{
    double share = 0;
    for (guint i = 0; i < entry->traces->len; i++) {
        const struct row *row = entry->traces->pdata[i];
        share += row->heap_bytes > 0 ? ROUNDING_PAGES * getpagesize() / (double)row->heap_bytes : 0;
    }
    return share / entry->traces->len;
}

void footprint_bound(struct run *run)
{
    for (guint i = 0; i < run->plan->plugins->len; i++) {
        struct entry *entry = run->results->allocators->pdata[i];
        if (!entry_is_resident(entry) || isnan(entry->util))
            continue;
        struct repeats repeats = {run, i, {1}};
        for (size_t index = 0; index < REPEATS; index++)
            repeat(index, &repeats);
        struct estimate mean = stats_estimate(repeats.utils, REPEATS + 1, 0.95);
        double factor = mean.factor * (1 + rounding_share(entry)), util = entry->util * mean.value;
        entry->util_ci = g_array_append_vals(
            g_array_new(FALSE, FALSE, sizeof(double)),
            (double[]){fmin(util / factor, entry->util), fmax(util * factor, entry->util)}, 2);
    }
}
