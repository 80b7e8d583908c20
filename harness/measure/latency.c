#include "measure/latency.h"
#include "diagnose/describe.h"
#include "measure/pin.h"
#include "measure/rounds.h"
#include "util/list.h"
#include <math.h>

struct histogram {
    uint64_t counts[LATENCY_BUCKETS], total, worst_ns;
};

static void merge(struct histogram *histogram, const struct latency_note *note)
{
    for (unsigned bucket = 0; bucket < LATENCY_BUCKETS; bucket++) {
        histogram->counts[bucket] += note->counts[bucket];
        histogram->total += note->counts[bucket];
    }
    histogram->worst_ns = MAX(histogram->worst_ns, note->worst_ns);
}

static int64_t percentile_ns(const struct histogram *histogram, double share)
{
    uint64_t rank = (uint64_t)ceil(share * (double)histogram->total), seen = 0;
    unsigned bucket = 0;
    while ((seen += histogram->counts[bucket]) < rank)
        bucket++;
    return (int64_t)latency_bucket_floor_ns(bucket);
}

static void measure_entry(struct run *run, guint allocator)
{
    struct entry *entry = run->results->allocators->pdata[allocator];
    g_autofree struct histogram *histograms = g_new0(struct histogram, OP_KINDS);
    for (guint trace = 0; trace < run->plan->traces->len && entry->valid; trace++) {
        struct cell *cell = run_cell(run, allocator, trace);
        WORKER_AUTO *worker = rounds_start_worker(run->plan, cell);
        if (!worker_run(worker, COMMAND_LATENCY)) {
            cell->row->fault = describe_fault(run->plan, cell->plugin, cell->trace, worker);
            run_score(run, allocator);
        }
        for (enum op_kind kind = 0; kind < OP_KINDS; kind++)
            merge(&histograms[kind], &worker->mailbox->latency[kind]);
    }
    for (enum op_kind kind = 0; kind < OP_KINDS && entry->valid; kind++) {
        const struct histogram *histogram = &histograms[kind];
        if (!histogram->total)
            continue;
        struct latency latency = {op_name(kind), (int64_t)histogram->total,
                                  percentile_ns(histogram, 0.5), percentile_ns(histogram, 0.99),
                                  (int64_t)histogram->worst_ns};
        list_add(entry->latency, g_memdup2(&latency, sizeof latency));
    }
}

void latency_measure(struct run *run)
{
    cpu_set_t allowed = pin_to_idle_core();
    for (guint allocator = 0; allocator < run->plan->plugins->len; allocator++)
        measure_entry(run, allocator);
    pin_release(&allowed);
}
