#include "measure/replay.h"
#include "diagnose/describe.h"
#include "util/files.h"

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

struct replay replay_check(const struct plan *plan, const struct plugin *plugin,
                           const struct trace *trace, size_t output_cap)
{
    struct replay replay = {0};
    if (!plugin->library) {
        replay.fault = describe_build_error(plan, plugin, trace);
        return replay;
    }
    struct job job = job_for(plan, plugin, trace);
    WORKER_AUTO *worker = worker_start(plan, plugin, trace, &job);
    const struct mailbox *mailbox = worker->mailbox;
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
    replay.heap_was_full = mailbox->heap.refused > 0;
    replay.footprint_bytes = mailbox->footprint_bytes;
    replay.startup_bytes = mailbox->startup_bytes;
    /* Checking addresses costs up to some 20 ns a request, which a timed pass does not pay. */
    uint64_t checked_ns = MIN(mailbox->pass_ns, worker->cpu_ns),
             checker_ns = 20 * (uint64_t)trace->op_count;
    replay.pass_ns = 1 + MAX(checked_ns / 4, checked_ns - MIN(checked_ns, checker_ns));
    replay.cpu_ns = worker->cpu_ns;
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
    g_autofree struct plugin *plugin = plugin_new(item->name, bits, NULL);
    g_auto(GStrv) sonames = g_strsplit(item->soname, " ", -1);
    for (char **soname = sonames; plugin && *soname; soname++) {
        plugin->library = plugin->preload = *soname;
        WORKER_AUTO *worker = replay_load(plugin);
        if (worker)
            return path_absolute(worker_text(worker->mailbox->served_by));
    }
    return NULL;
}
