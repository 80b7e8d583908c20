#include "measure/footprint.h"

#include "util/stats.h"
#include <math.h>
#include <unistd.h>

enum { REPEATS = 4, ROUNDING_PAGES = 2 };

/* As a share of the first measurement, since what lifts a footprint to whole pages is not redone.
 */
static double repeat(const struct run *run, guint allocator)
{
    double sum = 0, first_sum = 0;
    for (guint trace = 0; trace < run->traces; trace++) {
        const struct cell *cell = run_cell(run, allocator, trace);
        g_auto(Replay) again = replay_check(cell->subject, &run->checks);
        double growth = (double)again.footprint_bytes - (double)cell->replay.footprint_bytes;
        if (!again.fault && cell->row->heap_bytes > 0) {
            double bytes = (double)cell->row->heap_bytes;
            sum += cell->row->util * bytes / fmax(bytes + growth, 1);
            first_sum += cell->row->util;
        }
    }
    return sum / first_sum;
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
    for (guint i = 0; i < run->allocators; i++) {
        struct entry *entry = run->results->allocators->pdata[i];
        if (!entry_is_resident(entry) || isnan(entry->util))
            continue;
        double shares[REPEATS + 1] = {1};
        for (size_t index = 1; index <= REPEATS; index++)
            shares[index] = repeat(run, i);
        struct estimate mean = stats_estimate(shares, REPEATS + 1, 0.95);
        double factor = mean.factor * (1 + rounding_share(entry)), util = entry->util * mean.value;
        entry->util_ci = g_array_append_vals(
            g_array_new(FALSE, FALSE, sizeof(double)),
            (double[]){fmin(util / factor, entry->util), fmax(util * factor, entry->util)}, 2);
    }
}
