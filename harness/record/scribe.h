/* scribe.h - writes one heap's events as a trace, each under its thread and its time. */
#pragma once
#include "record/large.h"
#include "record/turns.h"
#include "trace/ledger.h"
#include "util/map.h"

struct scribe {
    struct trace_writer *writer;
    struct ledger *ledger;
    struct large *large;
    uint64_t request_count, request_limit;
    bool is_cut_short; /* there were more requests than the trace holds */
    uint32_t thread_count;

    /* Private. Events wait in the window, to be put into turns. */
    uint64_t now_ms, said_ms;
    uint32_t thread; /* of the last request, as the process numbers it; 0 once that has ended */
    struct map number_of; /* the live threads' numbers in the trace */
    struct turns *turns;
    struct threads_event *window;
    unsigned window_count;
    uint64_t window_bytes;
};

/* `path` says whether to compress. */
void scribe_init(struct scribe *scribe, const char *path, uint64_t request_limit);

/* `thread` is 0 for one that has ended. */
void scribe_add(struct scribe *scribe, const struct event *event, uint32_t thread);

/* Writes the events that wait. Do that before using the ledger or the large blocks. */
void scribe_flush(struct scribe *scribe);

/* For the events that follow. */
void scribe_set_time(struct scribe *scribe, uint64_t ms);

/* Writes the counts of large blocks that wait, at the present time. */
void scribe_write_counts(struct scribe *scribe);

/* Ends the trace at the present time, and frees all but the writer. */
void scribe_finish(struct scribe *scribe);
