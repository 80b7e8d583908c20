#include "check/shrink.h"
#include "check/script.h"
#include "supervise/replay.h"
#include "util/clock.h"
#include "util/progress.h"

enum { PAIRS_BELOW = 40 };

struct shrinker {
    const struct hunt *hunt;
    struct check_options options;

    uint64_t deadline_ns;
    GArray *best;
    unsigned gains;
};

static bool has_time(const struct shrinker *shrinker)
{
    return clock_now_ns() < shrinker->deadline_ns;
}

/* Takes `candidate`, and makes it the best if it still fails. */
static bool attempt(struct shrinker *shrinker, GArray *candidate)
{
    g_autoptr(Trace) trace = has_time(shrinker) ? script_to_trace(candidate) : NULL;
    g_array_unref(candidate);
    const struct hunt *hunt = shrinker->hunt;
    /* Any allocator fills the heap, if it is asked for more. */
    if (!trace || !trace->op_count ||
        (hunt->heap_was_full && trace->peak_bytes > hunt->subject.trace->peak_bytes))
        return false;
    g_auto(Replay) replay = replay_check(
        subject_of(hunt->subject.plugin, trace, hunt->subject.terms), &shrinker->options);
    bool fails = replay.fault && replay.fault->kind == hunt->fault->kind &&
                 (hunt->heap_was_full || !replay.heap_was_full);
    if (fails) {
        g_array_unref(shrinker->best);
        shrinker->best = script_from_trace(trace);
        shrinker->gains++;
        progress_show("shrinking, requests left:", trace->op_count, 0);
    }
    return fails;
}

static bool cut_requests(struct shrinker *shrinker, guint first, guint count)
{
    GArray *script = g_array_copy(shrinker->best);
    return attempt(shrinker, g_array_remove_range(script, first, MIN(count, script->len - first)));
}

/* Every request of `count` blocks. */
static bool cut_blocks(struct shrinker *shrinker, guint first, guint count)
{
    GArray *script = g_array_new(FALSE, FALSE, sizeof(struct step));
    for (guint i = 0; i < shrinker->best->len; i++) {
        const struct step *step = script_step(shrinker->best, i);
        if (step->request.id <= first || step->request.id > first + count)
            g_array_append_vals(script, step, 1);
    }
    return attempt(shrinker, script);
}

/* `unit` is a guess at both the alignment and the tags of a block. */
static bool fuse_with_unit(struct shrinker *shrinker, guint first, guint rest, uint64_t unit)
{
    GArray *script = g_array_copy(shrinker->best);
    for (guint i = first + 1; i <= first + rest; i++) {
        uint64_t size = script_step(script, i)->request.size;
        script_step(script, first)->request.size += size ? (size + 2 * unit - 1) / unit * unit : 0;
    }
    return attempt(shrinker, g_array_remove_range(script, first + 1, rest));
}

/* Many blocks may only be there to fill the heap, and one as large as all of them does that too. */
static bool fuse_requests(struct shrinker *shrinker, guint first, guint count)
{
    guint rest = MIN(count, shrinker->best->len - first - 1);
    return rest > 0 && script_step(shrinker->best, first)->request.size > 0 &&
           (fuse_with_unit(shrinker, first, rest, 8) || fuse_with_unit(shrinker, first, rest, 16));
}

static guint count_requests(const GArray *script) { return script->len; }

static guint count_blocks(const GArray *script)
{
    guint blocks = 0;
    for (guint i = 0; i < script->len; i++)
        blocks += script_step(script, i)->is_first;
    return blocks;
}

/* Tries without each half, then without each quarter, and so on. */
static void cut_in_chunks(struct shrinker *shrinker, guint (*count)(const GArray *),
                          bool (*cut)(struct shrinker *, guint first, guint count))
{
    for (guint chunk = count(shrinker->best) / 2; chunk > 0; chunk /= 2)
        for (guint at = 0; at < count(shrinker->best) && has_time(shrinker);)
            at += cut(shrinker, at, chunk) ? 0 : chunk;
}

/* Two requests may only go together, such as a free and the allocation that fills its place. */
static void cut_pairs(struct shrinker *shrinker)
{
    for (guint i = 0; i < shrinker->best->len; i++)
        for (guint j = i + 1; j < shrinker->best->len; j++)
            attempt(shrinker,
                    g_array_remove_index(g_array_remove_index(g_array_copy(shrinker->best), j), i));
}

/* Two neighbours may do as one block of both their sizes. */
static void fuse_blocks(struct shrinker *shrinker)
{
    for (guint i = 0; i < shrinker->best->len; i++)
        for (guint j = 0; j < shrinker->best->len && i < shrinker->best->len; j++) {
            uint64_t size = script_step(shrinker->best, j)->request.size;
            if (i == j || !size || !script_step(shrinker->best, i)->request.size)
                continue;
            GArray *script = g_array_copy(shrinker->best);
            script_step(script, i)->request.size += size;
            attempt(shrinker, g_array_remove_index(script, j));
        }
}

static bool resize(struct shrinker *shrinker, guint index, uint64_t size)
{
    GArray *script = g_array_copy(shrinker->best);
    script_step(script, index)->request.size = size;
    return attempt(shrinker, script);
}

static void lower_sizes(struct shrinker *shrinker)
{
    for (guint i = 0; i < shrinker->best->len; i++) {
        uint64_t size = script_step(shrinker->best, i)->request.size;
        if (size <= 1 || resize(shrinker, i, 1))
            continue;
        for (uint64_t step = UINT64_C(1) << (g_bit_storage(size) - 1); step > 0; step /= 2)
            if (step < size && resize(shrinker, i, size - step))
                size -= step;
    }
}

struct trace *shrink(const struct hunt *hunt, double seconds, bool *is_finished)
{
    const struct fault *fault = hunt->fault;
    struct shrinker shrinker = {.hunt = hunt,
                                .options = hunt->options,
                                .deadline_ns = clock_now_ns() + (uint64_t)(seconds * 1e9),
                                .best = script_from_trace(hunt->subject.trace)};
    shrinker.options.omits_backtraces = true;
    /* The caller confirms a hang with the full wait. */
    shrinker.options.limits.request_secs = fault->kind == FAULT_HANG ? 0.1 : 0.25;
    guint needed = (guint)MAX(fault->op + 1, 1);
    if (needed < shrinker.best->len)
        cut_requests(&shrinker, needed, shrinker.best->len);
    do {
        shrinker.gains = 0;
        cut_in_chunks(&shrinker, count_blocks, cut_blocks);
        cut_in_chunks(&shrinker, count_requests, cut_requests);
        cut_in_chunks(&shrinker, count_requests, fuse_requests);
        if (!shrinker.gains && shrinker.best->len < PAIRS_BELOW)
            cut_pairs(&shrinker);
        if (!shrinker.gains && shrinker.best->len < PAIRS_BELOW)
            fuse_blocks(&shrinker);
        if (!shrinker.gains)
            lower_sizes(&shrinker);
    } while (shrinker.gains && has_time(&shrinker));
    *is_finished = has_time(&shrinker);
    progress_clear();
    struct trace *small = script_to_trace(shrinker.best);
    g_array_unref(shrinker.best);
    return small;
}
