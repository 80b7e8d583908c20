#include "supervise/replay.h"
#include "supervise/describe.h"
#include "util/files.h"
#include "worker/pattern.h"

enum { MAX_PREFAULT_BYTES = 1 << 30 };

/* Damage is noticed at the next look at the block, perhaps thousands of requests later. A second
 * run that watches the one byte stops at the request that did it. */
static struct fault *find_fault(const struct child *first, enum detail detail)
{
    const struct fault_note *noticed = &first->mailbox->fault;
    enum fault_kind kind = describe_kind(first);
    struct job job = first->job;
    job.watch_origin = noticed->block.origin;
    job.watch_offset = noticed->value;
    if ((kind == FAULT_CORRUPT || kind == FAULT_REALLOC_DATA) && job.watch_origin < job.op_count) {
        g_autoptr(Child) second = child_start(first->subject, &job, first->limits);
        if (!child_run(second, COMMAND_CHECK) && describe_kind(second) == FAULT_CORRUPT &&
            second->mailbox->progress.stage == STAGE_WATCH)
            return describe_fault(second, detail);
    }
    return describe_fault(first, detail);
}

static char *output_of(struct child *child)
{
    GString *text = child->output;
    for (size_t i = 0; i < text->len; i++)
        if (text->str[i] == '\0' || text->str[i] == '\r')
            text->str[i] = ' ';
    if (child->output_dropped)
        g_string_insert(text, (gssize)(child->output_cap / 2),
                        text_format("\n[%s left out]\n", text_size(child->output_dropped)));
    return g_strdup(text_lines(text->str));
}

static bool is_believable(const struct child *child)
{
    const struct mailbox *mailbox = child->mailbox;
    const struct trace *trace = child->subject.trace;
    uint64_t bytes = mailbox->footprint_bytes, limit = child->job.heap_limit;
    bool fits_heap = bytes >= trace->peak_bytes && (!limit || bytes <= limit);
    return mailbox->progress.pass == (child->job.replay_kind > REPLAY_COLD ? 1 : 2) &&
           mailbox->progress.op == trace->op_count - 1 && bytes <= INT64_MAX &&
           (fits_heap || !child->subject.plugin->interface->has_simulated_heap);
}

/* Allocators that never look at mem_sbrk's answer use (void *)-1 as an address. */
static bool comes_of_full_heap(const struct child *child)
{
    const struct mailbox *mailbox = child->mailbox;
    enum fault_kind kind = describe_kind(child);
    if (subject_has_pool(child->subject))
        return kind == FAULT_INIT || kind == FAULT_NULL;
    return mailbox->heap.refused > 0 && mailbox->heap.refused_at_bytes == mailbox->heap.bytes &&
           mailbox->heap.refused_in_op == mailbox->progress.op &&
           (kind == FAULT_INIT || kind == FAULT_NULL || kind == FAULT_MISALIGNED ||
            kind == FAULT_OUTSIDE_HEAP || kind == FAULT_CRASH || kind == FAULT_EXIT);
}

static struct fault *run_passes(struct child *child, const struct check_options *options)
{
    enum detail detail = options->omits_backtraces ? WITHOUT_BACKTRACE : WITH_BACKTRACE;
    if (!child_run(child, COMMAND_CHECK))
        return find_fault(child, detail);
    if (!is_believable(child))
        return describe_false_report(child->subject);
    child->mailbox->timed_passes = options->extra_passes;
    return !options->extra_passes || child_run(child, COMMAND_TIME) ? NULL
                                                                    : describe_fault(child, detail);
}

static void clock_requests(struct job *job, const struct trace *trace, uint64_t heap_bytes)
{
    job->clocks_requests = true;
    job->prefault_bytes =
        pattern_gap(trace->largest_bytes) ? 0 : MIN(heap_bytes, MAX_PREFAULT_BYTES);
}

/* Checking addresses costs up to some 20 ns a request, which a timed pass does not pay. */
static uint64_t guess_pass_ns(const struct child *child)
{
    uint64_t checked_ns = MIN(child->mailbox->pass_ns, child->cpu_ns);
    uint64_t checker_ns = 20 * (uint64_t)child->job.op_count;
    return 1 + MAX(checked_ns / 4, checked_ns - MIN(checked_ns, checker_ns));
}

static struct curve take_curve(const struct child *child)
{
    const struct curve_note *note = &child->mailbox->curve;
    uint64_t peak = MIN(child->mailbox->footprint_bytes, INT64_MAX), ms = child->job.duration_ms;
    struct curve curve = {peak,
                          MIN(note->mean_bytes, peak),
                          MIN(note->end_bytes, peak),
                          note->has_own_threads,
                          g_array_new(FALSE, FALSE, sizeof(double)),
                          g_array_new(FALSE, FALSE, sizeof(double))};
    for (uint64_t count = ms ? curve_point_count(ms) : 0, i = 0; i < count; i++) {
        g_array_append_vals(curve.secs, &(double){(double)((i + 1) * ms) / (double)count / 1e3}, 1);
        g_array_append_vals(curve.bytes, &(double){(double)MIN(note->points[i], peak)}, 1);
    }
    return curve;
}

static struct replay replay_with(struct child *child, const struct check_options *options)
{
    TEXT_SCOPE;
    const struct trace *trace = child->subject.trace;
    const struct job *job = &child->job;
    child->output_cap = options->output_cap;
    struct fault *fault = run_passes(child, options);
    const struct mailbox *mailbox = child->mailbox;
    bool is_resident = child->subject.plugin->interface->basis == BASIS_RESIDENT;
    return (struct replay){
        .fault = fault,
        .heap_was_full = fault && comes_of_full_heap(child),
        .unchanged_heap_bytes =
            mailbox->heap.refused || mailbox->heap.bytes != mailbox->init_heap_bytes
                ? 0
                : MIN(mailbox->heap.bytes, INT64_MAX),
        .output = output_of(child),
        .emulated_kinds = (uint32_t)mailbox->emulated_kinds & trace->kinds,
        .footprint_bytes = mailbox->footprint_bytes,
        .startup_bytes = MIN(mailbox->startup_bytes, INT64_MAX),
        .has_unwritten_pages =
            is_resident && pattern_gap(trace->largest_bytes) && !job->fills_huge_blocks,
        .served_by =
            is_resident ? text_intern(path_absolute(mailbox_text(mailbox->served_by))) : NULL,
        .curve = job->replay_kind ? take_curve(child) : (struct curve){0},
        .pass_ns = guess_pass_ns(child),
        .requests_ns = job->clocks_requests ? MIN(mailbox->requests_ns, child->cpu_ns) : 0,
        .placement = mailbox->placement,
    };
}

struct replay replay_check(struct subject subject, const struct check_options *options)
{
    TEXT_SCOPE;
    if (!subject.plugin->library)
        return (struct replay){.fault = describe_build_error(subject)};
    struct job job = job_for(subject);
    job.check_every = options->checker_every;
    if (options->clocks_requests)
        clock_requests(&job, subject.trace, subject.trace->peak_bytes);
    g_autoptr(Child) child = options->kept ? g_steal_pointer(options->kept) : NULL;
    if (!child || !child_renew(child, subject, &job)) {
        g_clear_pointer(&child, child_free);
        child = child_start(subject, &job, options->limits);
    }
    struct replay replay = replay_with(child, options);
    if (options->kept && job.spare_bytes)
        *options->kept = g_steal_pointer(&child);
    return replay;
}

void replay_release(struct child *kept) { g_clear_pointer(&kept, child_free); }

struct replay replay_cold(struct subject subject, bool is_paced, uint64_t *levels)
{
    TEXT_SCOPE;
    if (!subject.plugin->library)
        return (struct replay){.fault = describe_build_error(subject)};
    struct job job = job_for(subject);
    job_make_cold(&job, subject.trace, is_paced ? REPLAY_PACED : REPLAY_AGAIN);
    job.walk_op = levels ? 0 : NO_OP;
    struct check_options options = check_options_of(subject.terms);
    g_autoptr(Child) child = child_start(subject, &job, options.limits);
    struct replay replay = replay_with(child, &options);
    for (uint32_t i = 0; levels && i < job.op_count; i++)
        levels[i] = MIN(child->mailbox->steps[i].heap_bytes, replay.curve.peak_bytes);
    return replay;
}

void replay_clear(struct replay *replay)
{
    g_clear_pointer(&replay->fault, fault_free);
    g_clear_pointer(&replay->output, g_free);
    g_clear_pointer(&replay->curve.secs, g_array_unref);
    g_clear_pointer(&replay->curve.bytes, g_array_unref);
}

uint64_t replay_clock_requests(struct subject subject, uint64_t heap_bytes)
{
    struct job job = job_for(subject);
    clock_requests(&job, subject.trace, heap_bytes);
    g_autoptr(Child) child = child_start(subject, &job, time_limits_of(subject.terms));
    return child_run(child, COMMAND_CHECK) ? MIN(child->mailbox->requests_ns, child->cpu_ns) : 0;
}

/* A walker whose blocks do not fit the heap and the payloads is not believed. */
static void take_walk(struct survey *survey, const struct child *child)
{
    const struct trace *trace = child->subject.trace;
    struct walk_note walk = child->mailbox->walk;
    uint64_t heap = survey->steps[trace->peak_op].heap_bytes;
    survey->is_walked = child->mailbox->walked && walk.used_bytes <= heap &&
                        walk.free_bytes <= heap - walk.used_bytes &&
                        walk.tag_bytes <= walk.used_bytes &&
                        walk.used_bytes - walk.tag_bytes >= trace->peak_bytes;
    survey->used_bytes = walk.used_bytes;
    survey->tag_bytes = walk.tag_bytes;
    survey->free_bytes = walk.free_bytes;
}

struct survey *replay_survey(struct subject subject)
{
    if (!subject.plugin->library)
        return NULL;
    struct job job = job_for(subject);
    job.walk_op = subject.trace->peak_op;
    g_autoptr(Child) child = child_start(subject, &job, time_limits_of(subject.terms));
    if (!child_run(child, COMMAND_CHECK) || !is_believable(child))
        return NULL;
    const struct mailbox *mailbox = child->mailbox;
    uint64_t heap = mailbox->footprint_bytes;
    struct survey *survey = g_new(struct survey, 1);
    *survey = (struct survey){.steps = g_new0(struct placed, job.op_count),
                              .first_heap_bytes = MIN(mailbox->init_heap_bytes, heap),
                              .heap_bytes = heap,
                              .alignment = job.alignment};
    for (uint32_t i = 0; i < job.op_count; i++)
        survey->steps[i] = (struct placed){MIN(mailbox->steps[i].offset, heap),
                                           MIN(mailbox->steps[i].heap_bytes, heap)};
    take_walk(survey, child);
    return survey;
}

void survey_free(struct survey *survey)
{
    g_free(survey->steps);
    g_free(survey);
}
