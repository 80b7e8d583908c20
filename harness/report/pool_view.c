#include "report/pool_view.h"
#include "util/list.h"
#include "util/text.h"

static bool has_smallest(const struct row *row) { return row->valid && row->larger_pools >= 0; }

struct table *pool_table(const struct results *results)
{
    struct table *table = NULL;
    list_each (const struct entry, entry, results->allocators)
        list_each (const struct row, row, entry->traces) {
            if (!has_smallest(row))
                continue;
            if (!table)
                table = table_new("llrrrr", "allocator", "trace", "peak bytes", "smallest pool",
                                  "larger tried", "by luck");
            table->title = "Pools";
            table_add(table, entry->name, row->name, cell_whole((double)row->peak_bytes),
                      cell_whole((double)row->heap_bytes), cell_whole((double)row->larger_pools),
                      row->lucky_pool_bytes < 0 ? "" : cell_whole((double)row->lucky_pool_bytes));
        }
    return table;
}

void pool_notes(const struct results *results, GPtrArray *notes)
{
    bool has_pool = false, has_luck = false;
    list_each (const struct entry, entry, results->allocators) {
        list_each (const struct row, row, entry->traces) {
            has_pool |= has_smallest(row);
            has_luck |= has_smallest(row) && row->lucky_pool_bytes >= 0;
        }
        if (entry->fixed_heap_bytes > 0)
            list_add(notes, text_format("%s takes %s in mm_init and never more, so its utilization "
                                        "says nothing of its design. Give it mm_init_pool instead, "
                                        "and bench finds its smallest pool: see pools.md.",
                                        entry->name, text_size((uint64_t)entry->fixed_heap_bytes)));
        if (entry->util_basis == BASIS_POOL && entry->valid && results->settings.pool > 0)
            list_add(
                notes,
                text_format("A pool of %s serves %s. Without --pool, bench finds the smallest.",
                            text_counted((uint64_t)results->settings.pool, "byte"), entry->name));
    }
    if (has_pool)
        list_add(notes, "smallest pool: it serves the trace, as did each larger size that was "
                        "tried; 16 bytes less does not.");
    if (has_luck)
        list_add(notes,
                 "by luck: this size serves too, but a larger one does not, so do not rely on it.");
}
