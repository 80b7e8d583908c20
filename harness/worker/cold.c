#include "worker/cold.h"
#include "util/clock.h"
#include "worker/curve.h"
#include "worker/fault.h"
#include "worker/hand.h"
#include "worker/served.h"
#include "worker/threads.h"

enum { REQUEST_BYTES = 128 }; /* what any request may add, to an allocator's tables or caches */

static const struct hand *hand;
static const struct op *requests;
static const struct cue *cues;
static uint32_t next_op, next_cue;
static uint64_t now_ms, start_ns;

/* An allocator's own threads may give memory back meanwhile. */
static void wait_until(uint64_t ms)
{
    uint64_t step_ms = 1 + job.duration_ms / CURVE_POINTS;
    while (now_ms < ms) {
        now_ms = ms - now_ms < step_ms ? ms : now_ms + step_ms;
        uint64_t ns = start_ns + now_ms * 1000000;
        struct timespec then = {(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &then, NULL);
        curve_grow(1);
        curve_advance(now_ms);
    }
}

static void set_time(uint64_t ms)
{
    if (job.replay_kind == REPLAY_PACED) {
        wait_until(ms);
    } else {
        curve_advance(ms);
        served_set(ms);
    }
}

static void log_level(void)
{
    if (job.walk_op != NO_OP && next_op)
        mailbox->steps[next_op - 1].heap_bytes = curve_level();
}

/* A peak is likely just before a large block goes, and where the written bytes have theirs. */
static void play_request(uint32_t index)
{
    const struct op *op = &requests[index];
    struct holding old = hand->holding(op->slot);
    bool is_large = curve_would_show(old.written);
    bool may_copy = is_large && op->size;
    if (is_large || index == job.peak_op + 1)
        curve_read();
    if (may_copy)
        curve_before_copy();
    hand->request(requests, index, (size_t)cue_written_by(&cues[next_cue], op, index));
    threads_settle();
    struct holding fresh = hand->holding(op->slot);
    if (may_copy && fresh.payload != old.payload)
        curve_after_copy(fresh.written);
    curve_grow(REQUEST_BYTES + old.written + fresh.written);
}

static struct handover hand_over(const struct cue *cue)
{
    if (cue->kind == CUE_END || job.walk_op != NO_OP)
        curve_read();
    log_level();
    curve_grow(REQUEST_BYTES);
    return (struct handover){cue->kind == CUE_END ? HAND_END_THREAD : HAND_TO_THREAD, cue->place};
}

static struct handover play(void)
{
    for (;; log_level()) {
        const struct cue *cue = &cues[next_cue];
        if (cue->op != next_op) {
            if (next_op == job.op_count)
                return (struct handover){.kind = HAND_BACK};
            play_request(next_op++);
            continue;
        }
        mailbox->progress.cue = next_cue++;
        if (cue->kind == CUE_TIME)
            set_time(cue->value);
        else if (cue->kind == CUE_WRITTEN)
            curve_grow(hand->write(requests, cue->place, (size_t)cue->value));
        else
            return hand_over(cue);
    }
}

void cold_pass(const struct op *ops)
{
    bool serves_clock = job.replay_kind != REPLAY_PACED;
    requests = ops;
    cues = cues_after(ops, job.op_count);
    hand = job.replay_kind == REPLAY_COLD || job.walk_op != NO_OP ? &hand_checking : &hand_touching;
    hand->begin();
    curve_begin();
    start_ns = clock_now_ns();
    if (serves_clock)
        served_set(0);
    curve_end(threads_run(play));
    log_level();
    if (serves_clock)
        served_resume();
}
