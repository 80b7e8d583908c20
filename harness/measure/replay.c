#include "measure/replay.h"
#include "diagnose/describe.h"
#include "util/files.h"
#include "worker/pattern.h"
#include <math.h>

/* Damage is noticed at the next look at the block, perhaps thousands of requests later. A second
 * run that watches the one byte stops at the request that did it. */
static struct fault *trace_damage(const struct plan *plan, const struct plugin *plugin,
                                  const struct trace *trace, const struct worker *first)
{
    const struct fault_note *noticed = &first->mailbox->fault;
    struct job job = first->job;
    job.watch_origin = noticed->block.origin;
    job.watch_offset = noticed->value;
    if (job.watch_origin < trace->op_count) {
        WORKER_AUTO *second = worker_start(plan, plugin, trace, &job);
        if (!worker_run(second, COMMAND_CHECK) && describe_kind(second) == FAULT_CORRUPT &&
            second->mailbox->progress.stage == STAGE_WATCH)
            return describe_fault(plan, plugin, trace, second);
    }
    return describe_fault(plan, plugin, trace, first);
}

static const char *output_of(struct worker *worker)
{
    GString *text = worker->output;
    for (size_t i = 0; i < text->len; i++)
        if (text->str[i] == '\0' || text->str[i] == '\r')
            text->str[i] = ' ';
    if (worker->output_dropped)
        g_string_insert(text, (gssize)(worker->output_cap / 2),
                        text_format("\n[%s left out]\n", text_size(worker->output_dropped)));
    return text_lines(text->str);
}

bool replay_is_believable(const struct worker *worker, const struct trace *trace)
{
    const struct mailbox *mailbox = worker->mailbox;
    uint64_t bytes = mailbox->footprint_bytes, limit = worker->job.heap_limit;
    return mailbox->progress.pass == 2 && mailbox->progress.op == trace->op_count - 1 &&
           bytes <= INT64_MAX &&
           (worker->job.interface != INTERFACE_LAB ||
            (bytes >= trace->peak_bytes && (!limit || bytes <= limit)));
}

static void clock_requests(struct job *job, const struct trace *trace, uint64_t heap_bytes)
{
    job->clocks_requests = true;
    job->prefault_bytes =
        pattern_gap(trace->largest_bytes) ? 0 : MIN(heap_bytes, UINT64_C(1) << 30);
}

uint64_t replay_clock_requests(const struct plan *plan, const struct plugin *plugin,
                               const struct trace *trace, uint64_t heap_bytes)
{
    struct job job = job_for(plan, plugin, trace);
    clock_requests(&job, trace, heap_bytes);
    WORKER_AUTO *worker = worker_start(plan, plugin, trace, &job);
    return worker_run(worker, COMMAND_CHECK) ? MIN(worker->mailbox->requests_ns, worker->cpu_ns)
                                             : 0;
}

/* Allocators that never look at mem_sbrk's answer use (void *)-1 as an address. */
static bool comes_of_full_heap(const struct worker *worker)
{
    const struct mailbox *mailbox = worker->mailbox;
    enum fault_kind kind = describe_kind(worker);
    return mailbox->heap.refused > 0 && mailbox->heap.refused_at_bytes == mailbox->heap.bytes &&
           mailbox->heap.refused_in_op == mailbox->progress.op &&
           (kind == FAULT_INIT || kind == FAULT_NULL || kind == FAULT_MISALIGNED ||
            kind == FAULT_OUTSIDE_HEAP || kind == FAULT_CRASH || kind == FAULT_EXIT);
}

struct replay replay_check(const struct plan *plan, const struct plugin *plugin,
                           const struct trace *trace, size_t output_cap)
{
    struct replay replay = {0};
    if (!plugin->library) {
        replay.fault = describe_build_error(plan, plugin, trace);
        return replay;
    }
    struct job job = job_for(plan, plugin, trace);
    if (!isnan(plan->settings.time) && plugin->interface == INTERFACE_LAB && !plugin->item)
        clock_requests(&job, trace, trace->peak_bytes);
    WORKER_AUTO *worker = worker_start(plan, plugin, trace, &job);
    worker->output_cap = output_cap;
    if (!worker_run(worker, COMMAND_CHECK)) {
        enum fault_kind kind = describe_kind(worker);
        replay.fault = kind == FAULT_CORRUPT || kind == FAULT_REALLOC_DATA
                           ? trace_damage(plan, plugin, trace, worker)
                           : describe_fault(plan, plugin, trace, worker);
    } else if (!replay_is_believable(worker, trace)) {
        replay.fault = describe_false_report(plan, plugin, trace);
    } else if (plan->extra_passes) {
        worker->mailbox->timed_passes = plan->extra_passes;
        if (!worker_run(worker, COMMAND_TIME))
            replay.fault = describe_fault(plan, plugin, trace, worker);
    }
    const struct mailbox *mailbox = worker->mailbox;
    replay.heap_was_full = replay.fault && comes_of_full_heap(worker);
    replay.is_uncounted =
        !mailbox->startup_bytes || (pattern_gap(trace->largest_bytes) && !job.fills_huge_blocks);
    replay.placement = mailbox->placement;
    replay.requests_ns = job.clocks_requests ? mailbox->requests_ns : 0;
    replay.footprint_bytes = mailbox->footprint_bytes;
    replay.startup_bytes = mailbox->startup_bytes;
    /* Checking addresses costs up to some 20 ns a request, which a timed pass does not pay. */
    uint64_t checked_ns = MIN(mailbox->pass_ns, worker->cpu_ns),
             checker_ns = 20 * (uint64_t)trace->op_count;
    replay.pass_ns = 1 + MAX(checked_ns / 4, checked_ns - MIN(checked_ns, checker_ns));

    replay.address_pass_ns = replay.pass_ns;
    replay.emulated_kinds = (uint32_t)mailbox->emulated_kinds & trace->kinds;
    replay.served_by = worker_text(mailbox->served_by);
    replay.output = output_of(worker);
    return replay;
}

struct worker *replay_load(const struct plugin *plugin)
{
    const struct plan plan = {.edition = *edition_find(EDITION_DEFAULT, NULL),
                              .settings.timeout = DEFAULT_TIMEOUT,
                              .hang_secs = DEFAULT_HANG};
    TRACE_AUTO *nothing = trace_builder_finish(trace_builder_new());
    struct job job = job_for(&plan, plugin, nothing);
    WORKER_AUTO *worker = worker_start(&plan, plugin, nothing, &job);
    return worker_run(worker, COMMAND_DESCRIBE) ? g_steal_pointer(&worker) : NULL;
}

const char *replay_find_library(const struct catalog_item *item, int bits)
{
    g_autofree struct plugin *plugin = plugin_from_catalog(item, bits, NULL);
    g_auto(GStrv) sonames = g_strsplit(item->soname, " ", -1);
    for (char **soname = sonames; plugin && *soname; soname++) {
        plugin->library = plugin->preload = *soname;
        WORKER_AUTO *worker = replay_load(plugin);
        if (worker)
            return path_absolute(worker_text(worker->mailbox->served_by));
    }
    return NULL;
}
