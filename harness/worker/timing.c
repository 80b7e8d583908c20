#include "worker/timing.h"
#include "util/clock.h"
#include "worker/allocator.h"
#include "worker/check.h"
#include "worker/fault.h"
#include "worker/heap.h"
#include "worker/pattern.h"
#include "worker/stopwatch.h"
#include "worker/yardstick.h"
#include <string.h>
#include <sys/mman.h>

enum mode {
    MODE_PLAIN,
    MODE_WATCHED, /* it writes the payloads or logs their addresses, or both */
    MODE_LATENCY,
};

/* An allocator that sleeps uses little time in a pass, and is asked for more than it can give. */
#define LONGEST_TURN_NS UINT64_C(250000000)

static void **payloads;
static size_t *sizes; /* so that --touch writes only what a realloc adds */
static void **logged; /* every request's result, once a pass has strayed from the checked one */

static void touch(const struct op *op, char *payload)
{
    size_t written = sizes[op->slot], size = (size_t)op->size;
    size_t end = pattern_gap(size) ? PATTERN_END : size;
    harness_enter();
    if (end > written)
        memset(payload + written, 1, end - written);
    harness_leave();
    sizes[op->slot] = size;
}

static void note_latency(const struct op *op, uint64_t ns)
{
    struct latency_note *note = &mailbox->latency[op->kind == OP_FREE_NULL ? OP_FREE : op->kind];
    note->counts[latency_bucket(ns)]++;
    if (ns > note->worst_ns)
        note->worst_ns = ns;
}

/* `mode` is a constant at each call, so the plain loop carries nothing of the others. Returns the
 * digest of the addresses. */
static inline __attribute__((always_inline)) uint32_t replay(const struct op *ops, enum mode mode)
{
    const struct allocator functions = allocator;
    volatile uint32_t *current = &mailbox->progress.op;
    void **slots = payloads;
    uint32_t digest = 0;
    for (uint32_t i = 0, count = job.op_count; i < count; i++) {
        const struct op *op = &ops[i];
        *current = i;
        if (mode == MODE_LATENCY)
            stopwatch_start();
        void *payload = allocator_request(&functions, op, slots[op->slot]);
        if (mode == MODE_LATENCY)
            note_latency(op, stopwatch_stop_ns());
        if (__builtin_expect(!payload && op->size, 0))
            allocator_returned_null(op);
        slots[op->slot] = payload;
        digest = heap_digest(digest, payload);
        if (mode == MODE_WATCHED && logged)
            logged[i] = payload;
        if (mode == MODE_WATCHED && job.touch)
            touch(op, payload);
    }
    return heap_digest_end(digest);
}

static void drop_leftovers(void)
{
    mailbox->progress.stage = STAGE_END;
    if (interface.frees_leftovers)
        for (uint32_t slot = 0; slot < job.slot_count; slot++)
            if (payloads[slot])
                allocator_free_leftover(payloads[slot]);
    harness_enter();
    memset(payloads, 0, job.slot_count * sizeof *payloads);
    if (job.touch)
        memset(sizes, 0, job.slot_count * sizeof *sizes);
    harness_leave();
}

/* A pass counts only if it placed every block as the checked pass did, or is checked itself. */
static uint64_t pass_ns(const struct op *ops)
{
    stopwatch_start();
    allocator_begin_pass();
    uint32_t placement = job.touch || logged ? replay(ops, MODE_WATCHED) : replay(ops, MODE_PLAIN);
    uint64_t elapsed_ns = stopwatch_stop_ns();
    drop_leftovers();
    if (!interface.repeats_addresses || placement == mailbox->placement)
        return elapsed_ns;
    if (logged) {
        check_logged_pass(ops, logged);
        return elapsed_ns;
    }
    harness_enter();
    logged = harness_map((uint64_t)job.op_count * sizeof *logged);
    memset(logged, 0, job.op_count * sizeof *logged);
    harness_leave();
    return pass_ns(ops);
}

static void prepare(void)
{
    if (payloads)
        return;
    payloads = harness_map((uint64_t)job.slot_count * sizeof *payloads);
    sizes = harness_map((uint64_t)job.slot_count * sizeof *sizes);
    drop_leftovers();
}

void timing_forget(void)
{
    munmap(payloads, job.slot_count * sizeof *payloads);
    munmap(sizes, job.slot_count * sizeof *sizes);
    payloads = NULL;
}

/* Keeps `sorted` in order: qsort may call malloc. */
static void insert(uint64_t *sorted, unsigned count, uint64_t value)
{
    for (; count > 0 && sorted[count - 1] > value; count--)
        sorted[count] = sorted[count - 1];
    sorted[count] = value;
}

void timing_turn(const struct op *ops)
{
    uint64_t passes[MAX_PASSES] = {0}, yardsticks[MAX_PASSES] = {0}, start_ns = clock_now_ns();
    unsigned wanted = mailbox->timed_passes, count = 0;
    prepare();
    for (unsigned warm = mailbox->warm_passes; warm > 0; warm--) {
        pass_ns(ops);
        yardstick_run_ns();
    }
    do {
        insert(passes, count, pass_ns(ops));
        insert(yardsticks, count, yardstick_run_ns());
    } while (++count < wanted && clock_now_ns() - start_ns < LONGEST_TURN_NS);
    mailbox->pass_ns = passes[(count - 1) / 2];
    mailbox->yardstick_ns = yardsticks[(count - 1) / 2];
}

void timing_latency(const struct op *ops)
{
    prepare();
    for (int pass = 0; pass < 2; pass++) {
        memset(mailbox->latency, 0, sizeof mailbox->latency);
        allocator_begin_pass();
        replay(ops, MODE_LATENCY);
        drop_leftovers();
    }
}
