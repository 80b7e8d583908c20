#include "explain/residence.h"
#include "explain/losses.h"
#include "trace/playhead.h"
#include "util/list.h"
#include <math.h>

enum { STEPS = 400 };

#define F(...) FIELD(struct moment, __VA_ARGS__)
static const struct schema moment_schema =
    SCHEMA(struct moment, F(secs, REAL), F(op, INT), F(live_bytes, INT), F(rss_bytes, INT));
#undef F

#define F(...) FIELD(struct tenant, __VA_ARGS__)
static const struct schema tenant_schema =
    SCHEMA(struct tenant, F(thread, INT), F(requests, INT), F(most_live_bytes, INT),
           F(live_bytes, INT), F(added_bytes, INT), F(foreign_share, REAL));
#undef F

#define F(...) FIELD(struct residence, __VA_ARGS__)
static const struct schema residence_schema =
    SCHEMA(struct residence, F(schema, INT), F(allocator, NAME), F(trace, NAME), F(bits, INT),
           F(ops, INT), F(startup_bytes, INT), F(peak_rss_bytes, INT), F(peak_op, INT),
           F(peak_secs, REAL), F(peak_live_bytes, INT), F(most_live_bytes, INT), F(end_bytes, INT),
           F(end_live_bytes, INT), F(summary, TEXT), F(ranking, LIST, .schema = &loss_schema),
           F(threads, LIST, .schema = &tenant_schema), F(timeline, LIST, .schema = &moment_schema));
#undef F

void residence_free(struct residence *residence) { schema_free(&residence_schema, residence); }

char *residence_to_json(const struct residence *residence)
{
    return schema_write(&residence_schema, residence, ".");
}

static double secs_at(const struct playhead *head)
{
    return head->trace->duration_ms ? (double)head->now_ms / 1e3 : NAN;
}

static uint32_t find_peak(const struct trace *trace, const uint64_t *levels)
{
    uint32_t peak = 0;
    for (uint32_t op = 0; op < trace->op_count; op++)
        peak = levels[op] > levels[peak] ? op : peak;
    return peak;
}

static int most_added_first(const void *a, const void *b)
{
    const struct tenant *x = *(struct tenant *const *)a, *y = *(struct tenant *const *)b;
    return (x->added_bytes < y->added_bytes) - (x->added_bytes > y->added_bytes);
}

/* A level is read after the cues that follow its request, so the peak includes those. */
static void play_to_peak(struct residence *residence, struct playhead *head, const uint64_t *levels)
{
    struct tenant **tenants = (struct tenant **)residence->threads->pdata;
    int64_t level = residence->startup_bytes;
    for (uint32_t done = 0; head->done <= residence->peak_op || head->cue->op == head->done;) {
        playhead_step(head);
        if (head->done == done)
            continue;
        tenants[head->thread]->added_bytes += (int64_t)levels[done] - level;
        level = (int64_t)levels[done++];
        residence->peak_secs = secs_at(head);
    }
    residence->peak_live_bytes = (int64_t)head->live_bytes;
    for (guint i = 0; i < residence->threads->len; i++)
        tenants[i]->live_bytes = (int64_t)head->threads[i].live_bytes;
}

static void add_threads(struct residence *residence, const struct trace *trace,
                        const uint64_t *levels)
{
    for (uint32_t i = 0; i < trace->thread_count; i++)
        list_add(residence->threads,
                 g_memdup2(&(struct tenant){.number = i}, sizeof(struct tenant)));
    g_auto(Playhead) head = playhead_begin(trace);
    play_to_peak(residence, &head, levels);
    while (playhead_step(&head))
        ;
    residence->end_live_bytes = (int64_t)head.live_bytes;
    list_each (struct tenant, tenant, residence->threads) {
        const struct thread_tally *tally = &head.threads[tenant->number];
        tenant->thread = (int64_t)tally->id;
        tenant->requests = (int64_t)tally->requests;
        tenant->most_live_bytes = (int64_t)tally->peak_bytes;
        tenant->added_bytes = MAX(tenant->added_bytes, 0);
        tenant->foreign_share = (double)tally->foreign_blocks / (double)tally->ended_blocks;
    }
    g_ptr_array_sort(residence->threads, most_added_first);
}

static void take_live(struct moment *moment, const struct playhead *head, const GPtrArray *threads)
{
    moment->live_bytes = (int64_t)head->live_bytes;
    for (guint i = 0; i < MIN(threads->len, RESIDENCE_BANDS); i++) {
        const struct tenant *tenant = threads->pdata[i];
        moment->band_bytes[i] = (int64_t)head->threads[tenant->number].live_bytes;
    }
}

/* A step in which nothing happens keeps what the one before it ended with. */
static void add_timeline(struct residence *residence, const struct trace *trace,
                         const uint64_t *levels)
{
    uint64_t span = trace->duration_ms ? trace->duration_ms : trace->op_count;
    uint64_t steps = MIN(span, STEPS);
    g_auto(Playhead) head = playhead_begin(trace);
    for (uint64_t step = 1; step <= steps; step++) {
        uint64_t end = step * span / steps;
        struct moment moment = {.secs = trace->duration_ms ? (double)end / 1e3 : NAN,
                                .live_bytes = -1};
        do {
            int64_t level = head.done ? (int64_t)levels[head.done - 1] : residence->startup_bytes;
            moment.rss_bytes = MAX(moment.rss_bytes, level);
            if ((int64_t)head.live_bytes > moment.live_bytes)
                take_live(&moment, &head, residence->threads);
        } while ((trace->duration_ms ? playhead_next_ms(&head) <= end : head.done < end) &&
                 playhead_step(&head));
        moment.op = head.done;
        list_add(residence->timeline, g_memdup2(&moment, sizeof moment));
    }
}

struct residence *residence_new(struct subject subject, const struct replay *replay,
                                const uint64_t *levels)
{
    const struct trace *trace = subject.trace;
    struct residence *residence = schema_new(&residence_schema);
    residence->schema = RESULTS_SCHEMA;
    residence->allocator = subject.plugin->name;
    residence->trace = trace->name;
    residence->bits = subject.plugin->bits;
    residence->ops = trace->op_count;
    residence->startup_bytes = (int64_t)replay->startup_bytes;
    residence->peak_rss_bytes = (int64_t)replay->curve.peak_bytes;
    residence->peak_op = find_peak(trace, levels);
    residence->most_live_bytes = (int64_t)trace->written_peak_bytes;
    residence->end_bytes = (int64_t)replay->curve.end_bytes;
    add_threads(residence, trace, levels);
    add_timeline(residence, trace, levels);
    return residence;
}
