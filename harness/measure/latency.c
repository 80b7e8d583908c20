#include "measure/latency.h"
#include "measure/core.h"
#include "supervise/timer.h"
#include "util/list.h"

static void measure_entry(struct run *run, guint allocator)
{
    struct entry *entry = run_entry(run, allocator);
    g_autofree struct latencies *latencies = latencies_new();
    g_autoptr(Timer) timer = timer_new(run->timing.touches);
    for (guint trace = 0; trace < run->traces && entry->valid; trace++) {
        struct cell *cell = run_cell(run, allocator, trace);
        timer_aim(timer, cell->subject, &cell->replay, cell->pass_ns);
        cell->row->fault = timer_add_latencies(timer, latencies);
        run_score(run, allocator);
    }
    for (enum op_kind kind = 0; kind < OP_KINDS && entry->valid; kind++) {
        struct latency latency = latencies_of(latencies, kind);
        if (latency.count)
            list_add(entry->latency, g_memdup2(&latency, sizeof latency));
    }
}

void latency_measure(struct run *run)
{
    struct core core;
    core_begin(&core, 0.1);
    for (guint allocator = 0; allocator < run->allocators; allocator++) {
        core_find_quiet(&core);
        measure_entry(run, allocator);
    }
    core_end(&core);
}
