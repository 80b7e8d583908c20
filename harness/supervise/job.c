#include "supervise/job.h"
#include "supervise/pool.h"
#include "util/machine.h"
#include "util/parallel.h"
#include "worker/pattern.h"
#include <unistd.h>

/* glibc puts a large block this far into its pages, at both word sizes. */
enum { MALLOC_OFFSET = 16 };

/* Huge pages are as the system has them, since they are so for the program. */
void job_make_cold(struct job *job, const struct trace *trace, enum replay_kind kind)
{
    job->replay_kind = kind;
    job->small_pages = false;
    job->core = (uint32_t)getpid() + parallel_seat(); /* another `bench` may be running too */
    job->peak_op = trace->written_peak_op;
    job->peak_bytes = trace->written_peak_bytes;
    job->fills_huge_blocks =
        pattern_gap(trace->largest_bytes) && job->peak_bytes < machine_available_bytes() / 2;
}

static enum init_failure init_failure_of(const struct plugin *plugin)
{
    if (plugin->init_returns_bool)
        return INIT_FAILS_AT_FALSE;
    return plugin->lab.allows_negative_init ? INIT_FAILS_AT_MINUS_ONE : INIT_FAILS_BELOW_ZERO;
}

/* A pool allocator owes a course nothing, unless one was chosen. */
static void give_pool(struct job *job, struct subject subject)
{
    const struct terms *terms = subject.terms;
    job->heap_limit = subject.pool_bytes      ? subject.pool_bytes
                      : terms->pool_bytes > 0 ? (uint64_t)terms->pool_bytes
                                              : pool_find_any(subject);
    job->heap_offset = 0;
    if (!terms->names_scoring && !terms->course && !subject.plugin->lab.folder)
        job->alignment = (uint32_t)subject.plugin->bits / 8;
}

struct job job_for(struct subject subject)
{
    const struct plugin *plugin = subject.plugin;
    const struct trace *trace = subject.trace;
    const struct edition *edition = &subject.terms->edition;
    bool is_resident = plugin->interface->basis == BASIS_RESIDENT;
    struct job job = {.op_count = trace->op_count,
                      .slot_count = trace->slot_count,
                      .thread_count = trace->thread_count,
                      .cue_count = trace->cue_count,
                      .duration_ms = trace->duration_ms,
                      .interface = plugin->interface->id,
                      .alignment = (uint32_t)edition->scoring.alignment,
                      .init_failure = init_failure_of(plugin),
                      .sbrk_takes_int = plugin->sbrk_takes_int,
                      .checker = plugin->checker,

                      .walk_op = NO_OP,
                      .watch_origin = NO_OP,
                      .heap_offset = edition->heap_from_malloc ? MALLOC_OFFSET : 0,
                      .small_pages = is_resident,
                      .peak_op = trace->peak_op,
                      .heap_address = edition->heap_address,
                      .heap_limit = terms_heap_limit(subject.terms, trace)};
    if (plugin->origin == ORIGIN_BUNDLED)
        job.alignment = (uint32_t)plugin->alignment;
    if (!plugin->interface->has_simulated_heap)
        job.alignment = LAB_ALIGNMENT;
    if (subject_has_pool(subject))
        give_pool(&job, subject);
    if (is_resident && pattern_gap(trace->largest_bytes))
        job.fills_huge_blocks = trace->peak_bytes < machine_available_bytes() / 2;
    if (subject_is_cold(subject))
        job_make_cold(&job, trace, REPLAY_COLD);
    if (plugin->trust != TRUST_FULL) /* the checker's tables, and a margin */
        job.spare_bytes = 64 * (uint64_t)trace->slot_count +
                          MIN(trace->peak_bytes / 8, UINT64_C(4) << 30) + JOB_MARGIN_BYTES;
    if (plugin->checker != CHECKER_NONE)
        g_strlcpy(job.checker_name, plugin->checker_name, sizeof job.checker_name);
    if (plugin->library)
        g_strlcpy(job.path, plugin->library, sizeof job.path);
    return job;
}
