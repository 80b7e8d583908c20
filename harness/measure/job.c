#include "measure/job.h"
#include "measure/machine.h"
#include "worker/pattern.h"
#include <math.h>

/* glibc puts a large block this far into its pages, at both word sizes. */
enum { MALLOC_OFFSET = 16 };

struct job job_for(const struct plan *plan, const struct plugin *plugin, const struct trace *trace)
{
    const struct edition *edition = &plan->edition;
    struct job job = {.op_count = trace->op_count,
                      .slot_count = trace->slot_count,
                      .interface = plugin->interface,
                      .alignment = (uint32_t)edition->scoring.alignment,
                      .init_returns_bool = plugin->init_returns_bool,
                      .sbrk_takes_int = plugin->sbrk_takes_int,
                      .checker = plugin->checker,
                      .check_every = plan->check_every,
                      .touch = plan->settings.touch,
                      .walk_op = NO_OP,
                      .watch_origin = NO_OP,
                      .heap_offset = edition->heap_from_malloc ? MALLOC_OFFSET : 0,
                      .small_pages = plugin->interface == INTERFACE_LIBC,
                      .peak_op = trace->peak_op,
                      .heap_address = edition->heap_address,
                      .heap_limit = plan_heap_limit(plan, trace)};
    if (plugin->origin == ORIGIN_BUNDLED || plugin->interface == INTERFACE_LIBC)
        job.alignment = BUNDLED_ALIGNMENT;
    bool has_huge_block = pattern_gap(trace->largest_bytes);
    if (plugin->interface == INTERFACE_LIBC && has_huge_block)
        job.fills_huge_blocks = trace->peak_bytes < machine_available_bytes() / 2;
    if (plugin->is_confined) /* the checker's tables, and a margin */
        job.spare_bytes = 64 * (uint64_t)trace->slot_count +
                          MIN(trace->peak_bytes / 8, UINT64_C(4) << 30) + (256 << 20);
    if (plugin->checker != CHECKER_NONE)
        g_strlcpy(job.checker_name, plugin->checker_name, sizeof job.checker_name);
    if (plugin->library)
        g_strlcpy(job.path, plugin->library, sizeof job.path);
    return job;
}
