#include "measure/pools.h"
#include "util/list.h"
#include <math.h>

void pools_size(struct cell *cell)
{
    if (!subject_has_pool(cell->subject) || !cell->subject.plugin->library ||
        cell->subject.terms->pool_bytes > 0)
        return;
    cell->pool = pool_find_smallest(cell->subject);
    cell->subject.pool_bytes = cell->pool.bytes;
}

void pools_fill_row(const struct cell *cell)
{
    row_set_heap(cell->row, cell->subject.trace->peak_bytes, cell->pool.bytes);
    if (cell->pool.bytes && !cell->replay.fault) {
        cell->row->larger_pools = cell->pool.larger_tried;
        cell->row->lucky_pool_bytes = cell->pool.lucky_bytes ? (int64_t)cell->pool.lucky_bytes : -1;
    }
}

/* A small trace may well fit the first chunk of a heap that can grow. */
static bool refuses_to_grow(struct subject subject, uint64_t heap_bytes)
{
    struct trace_builder *builder = trace_builder_new();
    trace_builder_add(builder, (struct request){OP_MALLOC, 0, heap_bytes, 0}, 0, NULL);
    g_autoptr(Trace) trace = trace_builder_finish(builder);
    trace->name = "one large request";
    subject.trace = trace;
    struct check_options options = check_options_of(subject.terms);
    options.omits_backtraces = true;
    g_auto(Replay) replay = replay_check(subject, &options);
    return replay.fault && replay.fault->kind == FAULT_NULL &&
           replay.unchanged_heap_bytes == heap_bytes;
}

void pools_mark_fixed_heap(const struct run *run, guint allocator)
{
    struct entry *entry = run_entry(run, allocator);
    struct subject subject = run_cell(run, allocator, 0)->subject;
    uint64_t bytes = run_cell(run, allocator, 0)->replay.unchanged_heap_bytes;
    for (guint i = 0; i < run->traces; i++)
        bytes = run_cell(run, allocator, i)->replay.unchanged_heap_bytes == bytes ? bytes : 0;
    if (!bytes || entry->util_basis != BASIS_BRK || subject.plugin->item ||
        run->timing.purpose == FOR_GRADES || !refuses_to_grow(subject, bytes))
        return;
    entry->fixed_heap_bytes = (int64_t)bytes;
    if (!subject.plugin->lab.folder && !subject.terms->names_scoring && !subject.terms->course)
        list_each (struct row, row, entry->traces)
            row->util = NAN;
}
