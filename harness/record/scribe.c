#include "record/scribe.h"
#include "trace/lines.h"

enum {
    WINDOW_BYTES = 256 << 10, /* so putting it into turns moves the live bytes by no more */
    SPARE_BYTES = 16 << 20,   /* of a trace's text, for its header and its last remarks */
    AHEAD = 12,
};

void scribe_init(struct scribe *scribe, const char *path, uint64_t request_limit)
{
    *scribe = (struct scribe){
        .writer = trace_writer_new(path), .ledger = ledger_new(), .request_limit = request_limit};
    scribe->large = large_new(scribe->writer);
    map_init(&scribe->number_of);
}

static void say_time(struct scribe *scribe)
{
    trace_writer_remark(scribe->writer, (struct remark){CUE_TIME, .amount = scribe->now_ms});
    scribe->said_ms = scribe->now_ms;
}

/* What a thread does after its end is left with the current one, or else the first. So is the work
 * of any that are more than a trace can hold. */
static void switch_to(struct scribe *scribe, uint32_t thread)
{
    struct map *live = &scribe->number_of;
    if (!thread || (!map_find(live, thread)->key && live->count + 2 > TRACE_MAX_THREADS)) {
        if (scribe->thread)
            return;
        thread = 1;
    }
    if (!map_find(live, thread)->key)
        map_fill(live, map_find(live, thread), thread, scribe->thread_count++);
    if (scribe->request_count)
        trace_writer_remark(scribe->writer,
                            (struct remark){CUE_THREAD, .id = map_find(live, thread)->value});
    scribe->thread = thread;
}

static void end_thread(struct scribe *scribe, uint32_t thread)
{
    struct map_cell *cell = map_find(&scribe->number_of, thread);
    if (!cell->key)
        return;
    trace_writer_remark(scribe->writer, (struct remark){CUE_END, .id = cell->value});
    map_remove(&scribe->number_of, cell);
    if (thread == scribe->thread)
        scribe->thread = 0;
}

static inline void write_requests(struct scribe *scribe, const struct event *event, uint32_t thread)
{
    struct request requests[LEDGER_MAX_REQUESTS];
    unsigned count = ledger_apply(scribe->ledger, event, requests);
    for (unsigned i = 0; i < count; i++) {
        if ((scribe->is_cut_short = scribe->request_count == scribe->request_limit))
            return;
        if (thread != scribe->thread || !thread)
            switch_to(scribe, thread);
        scribe->request_count++;
        large_follow(scribe->large, &requests[i], event->address);
        if (trace_writer_add(scribe->writer, &requests[i]) > LINES_MAX_BYTES - SPARE_BYTES)
            scribe->request_limit = scribe->request_count;
    }
}

/* A wild pointer in the program can reach the ring, so an event may be of any kind. */
static inline void write_event(struct scribe *scribe, const struct event *event, uint32_t thread)
{
    uint64_t id = 0;
    if (scribe->is_cut_short)
        return;
    if (scribe->said_ms != scribe->now_ms)
        say_time(scribe);
    if (event->kind <= EVENT_RENAME && event->kind != OP_FREE_NULL)
        write_requests(scribe, event, thread);
    else if (event->kind == EVENT_THREAD_END)
        end_thread(scribe, thread);
    else if (event->kind == EVENT_WRITTEN && ledger_find(scribe->ledger, event->address, &id))
        large_take_count(scribe->large, id, event->size);
}

void scribe_flush(struct scribe *scribe)
{
    unsigned count = scribe->window_count;
    if (!count)
        return;
    const uint16_t *order = turns_arrange(scribe->turns, scribe->window, count);
    for (unsigned i = 0; i < count; i++) {
        const struct threads_event *item = &scribe->window[order[i]];
        ledger_prefetch(scribe->ledger,
                        scribe->window[order[MIN(i + AHEAD, count - 1)]].event.address);
        write_event(scribe, &item->event, item->thread);
    }
    scribe->window_bytes = scribe->window_count = 0;
}

void scribe_add(struct scribe *scribe, const struct event *event, uint32_t thread)
{
    bool keeps_place = event->kind > EVENT_RENAME || event->size >= LARGE_BLOCK_BYTES;
    if (scribe->number_of.count < 2 || keeps_place) {
        scribe_flush(scribe);
        write_event(scribe, event, thread);
        return;
    }
    if (!scribe->window) {
        scribe->window = g_new(struct threads_event, TURNS_MAX_EVENTS);
        scribe->turns = turns_new();
    }
    scribe->window[scribe->window_count++] = (struct threads_event){*event, thread};
    scribe->window_bytes += event->size;
    if (scribe->window_count == TURNS_MAX_EVENTS || scribe->window_bytes >= WINDOW_BYTES)
        scribe_flush(scribe);
}

void scribe_set_time(struct scribe *scribe, uint64_t ms)
{
    scribe_flush(scribe);
    if (!scribe->is_cut_short)
        scribe->now_ms = CLAMP(ms, scribe->now_ms, TRACE_MAX_MS);
}

void scribe_write_counts(struct scribe *scribe)
{
    scribe_flush(scribe);
    if (scribe->is_cut_short || !large_has_counts(scribe->large))
        return;
    if (scribe->said_ms != scribe->now_ms)
        say_time(scribe);
    large_write_counts(scribe->large);
}

void scribe_finish(struct scribe *scribe)
{
    scribe_flush(scribe);
    if (scribe->said_ms != scribe->now_ms || !scribe->now_ms)
        say_time(scribe);
    ledger_free(scribe->ledger);
    large_free(scribe->large);
    turns_free(scribe->turns);
    map_clear(&scribe->number_of);
    g_free(scribe->window);
}
