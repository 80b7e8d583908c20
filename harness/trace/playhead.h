/* playhead.h - steps through a trace, and knows the time, the thread and what is live. */
#pragma once
#include "trace/trace.h"

struct thread_tally {
    uint64_t id, requests;
    uint64_t live_bytes, peak_bytes; /* written, in the blocks that it allocated or last resized */
    uint64_t ended_blocks, foreign_blocks; /* of those; and how many another thread freed */
};

struct playhead {
    uint32_t done; /* requests */
    uint32_t thread;
    uint64_t now_ms;
    uint64_t live_bytes;          /* the written part of every live block */
    struct thread_tally *threads; /* by number */

    const struct trace *trace;
    const struct cue *cue;       /* the next one */
    struct played_block *blocks; /* private */
};

struct playhead playhead_begin(const struct trace *trace);
void playhead_clear(struct playhead *head);
typedef struct playhead Playhead;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Playhead, playhead_clear)

/* Plays one request or one cue. False at the end. */
bool playhead_step(struct playhead *head);

/* The time after the next step. */
static inline uint64_t playhead_next_ms(const struct playhead *head)
{
    const struct cue *cue = head->cue;
    return cue->op == head->done && cue->kind == CUE_TIME ? cue->value : head->now_ms;
}
