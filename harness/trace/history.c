#include "trace/history.h"
#include "util/error.h"
#include "util/map.h"
#include <inttypes.h>

struct history {
    GArray *cues;
    GArray *firsts;       /* the first count of each block, which stands at the block's request */
    GArray *uncounted_at; /* by slot: that request + 1, or 0 once the block has a count */
    struct map number_of; /* live threads, by id + 1 */
    uint32_t thread_count;
    uint64_t thread_id, now_ms;
    bool has_thread;
};

struct history *history_new(void)
{
    struct history *history = g_new(struct history, 1);
    *history = (struct history){.cues = g_array_new(FALSE, FALSE, sizeof(struct cue)),
                                .firsts = g_array_new(FALSE, FALSE, sizeof(struct cue)),
                                .uncounted_at = g_array_new(FALSE, TRUE, sizeof(uint32_t)),
                                .thread_count = 1,
                                .has_thread = true};
    map_init(&history->number_of);
    map_fill(&history->number_of, map_find(&history->number_of, 1), 1, 0);
    return history;
}

bool history_expects_request(const struct history *history, GError **error)
{
    return history->has_thread ||
           fail(error, "thread %" PRIu64 " has ended; name this request's thread with a t line",
                history->thread_id);
}

void history_add_request(struct history *history, uint32_t index, uint32_t slot)
{
    if (slot >= history->uncounted_at->len)
        g_array_set_size(history->uncounted_at, 2 * slot + 1);
    g_array_index(history->uncounted_at, uint32_t, slot) = index + 1;
}

static void append(GArray *cues, enum cue_kind kind, uint32_t op, uint64_t place, uint64_t value)
{
    struct cue cue = {value, op, place & ((1u << 30) - 1), kind & 3};
    g_array_append_val(cues, cue);
}

static bool add_thread(struct history *history, uint64_t id, uint32_t op, GError **error)
{
    struct map *live = &history->number_of;
    if (!map_find(live, id + 1)->key) {
        if (live->count == TRACE_MAX_THREADS)
            return fail(error, "at most 20,000 threads may be live at once; end some with e lines");
        map_fill(live, map_find(live, id + 1), id + 1, history->thread_count++);
    }
    append(history->cues, CUE_THREAD, op, map_find(live, id + 1)->value, id);
    history->thread_id = id;
    history->has_thread = true;
    return true;
}

static bool add_end(struct history *history, uint64_t id, uint32_t op, GError **error)
{
    struct map_cell *cell = map_find(&history->number_of, id + 1);
    if (!cell->key)
        return fail(error, "thread %" PRIu64 " is not running; check its id", id);
    append(history->cues, CUE_END, op, cell->value, id);
    map_remove(&history->number_of, cell);
    history->has_thread &= id != history->thread_id;
    return true;
}

static bool add_time(struct history *history, uint64_t ms, uint32_t op, GError **error)
{
    if (ms < history->now_ms)
        return fail(error, "the time was %" PRIu64 " ms already; count it from the trace's start",
                    history->now_ms);
    if (ms > TRACE_MAX_MS)
        return fail(error, "the time is above a year, which is the limit; give milliseconds");
    append(history->cues, CUE_TIME, op, 0, history->now_ms = ms);
    return true;
}

static void add_written(struct history *history, uint64_t bytes, uint32_t op, uint32_t slot)
{
    uint32_t *at = &g_array_index(history->uncounted_at, uint32_t, slot);
    append(*at ? history->firsts : history->cues, CUE_WRITTEN, *at ? *at : op, slot, bytes);
    *at = 0;
}

bool history_add(struct history *history, struct remark remark, uint32_t op, uint32_t slot,
                 GError **error)
{
    if (history->cues->len + history->firsts->len == TRACE_MAX_CUES)
        return fail(error, "a trace holds at most 100,000,000 t, e, @ and w lines; shorten it");
    switch (remark.kind) {
    case CUE_THREAD:
        return add_thread(history, remark.id, op, error);
    case CUE_END:
        return add_end(history, remark.id, op, error);
    case CUE_TIME:
        return add_time(history, remark.amount, op, error);
    default:
        add_written(history, remark.amount, op, slot);
        return true;
    }
}

static int compare_ops(const void *a, const void *b)
{
    uint32_t x = ((const struct cue *)a)->op, y = ((const struct cue *)b)->op;
    return (x > y) - (x < y);
}

GArray *history_finish(struct history *history, struct trace *trace)
{
    GArray *cues = history->firsts;
    if (cues->len) { /* the sort is stable, so a first count comes straight after its request */
        g_array_append_vals(cues, history->cues->data, history->cues->len);
        g_array_sort(cues, compare_ops);
    } else {
        cues = history->cues;
    }
    g_array_unref(cues == history->cues ? history->firsts : history->cues);
    trace->cue_count = cues->len;
    trace->thread_count = history->thread_count;
    trace->duration_ms = history->now_ms;
    g_array_unref(history->uncounted_at);
    map_clear(&history->number_of);
    g_free(history);
    return cues;
}
