#include "worker/timing.h"
#include "util/clock.h"
#include "worker/allocator.h"
#include "worker/fault.h"
#include "worker/pattern.h"
#include "worker/yardstick.h"
#include <string.h>

enum mode { MODE_PLAIN, MODE_TOUCH, MODE_LATENCY };

static void **payloads;
static size_t *sizes; /* so that --touch writes only what a realloc adds */

static void touch(const struct op *op, char *payload)
{
    size_t written = sizes[op->slot], size = (size_t)op->size;
    size_t end = pattern_gap(size) ? PATTERN_END : size;
    if (end > written)
        memset(payload + written, 1, end - written);
    sizes[op->slot] = size;
}

static void note_latency(const struct op *op, uint64_t ns)
{
    struct latency_note *note = &mailbox->latency[op->kind == OP_FREE_NULL ? OP_FREE : op->kind];
    note->counts[latency_bucket(ns)]++;
    if (ns > note->worst_ns)
        note->worst_ns = ns;
}

/* `mode` is a constant at each call, so the plain loop carries nothing of the others. */
static inline __attribute__((always_inline)) void replay(const struct op *ops, enum mode mode)
{
    const struct allocator functions = allocator;
    volatile uint32_t *current = &mailbox->progress.op;
    void **slots = payloads;
    for (uint32_t i = 0, count = job.op_count; i < count; i++) {
        const struct op *op = &ops[i];
        *current = i;
        uint64_t start_ns = mode == MODE_LATENCY ? clock_now_ns() : 0;
        void *payload = allocator_request(&functions, op, slots[op->slot]);
        if (mode == MODE_LATENCY)
            note_latency(op, clock_now_ns() - start_ns);
        if (__builtin_expect(!payload && op->size, 0))
            fault_raise(FAULT_NULL, NULL);
        slots[op->slot] = payload;
        if (mode == MODE_TOUCH)
            touch(op, payload);
    }
}

static void drop_leftovers(void)
{
    mailbox->progress.stage = STAGE_END;
    if (job.interface == INTERFACE_LIBC)
        for (uint32_t slot = 0; slot < job.slot_count; slot++)
            if (payloads[slot])
                allocator.free(payloads[slot]);
    memset(payloads, 0, job.slot_count * sizeof *payloads);
    if (job.touch)
        memset(sizes, 0, job.slot_count * sizeof *sizes);
}

static uint64_t pass_ns(const struct op *ops, enum mode mode)
{
    uint64_t start_ns = clock_now_ns();
    allocator_begin_pass();
    if (mode == MODE_PLAIN)
        replay(ops, MODE_PLAIN);
    else if (mode == MODE_TOUCH)
        replay(ops, MODE_TOUCH);
    else
        replay(ops, MODE_LATENCY);
    uint64_t elapsed_ns = clock_now_ns() - start_ns;
    drop_leftovers();
    return elapsed_ns;
}

static void prepare(void)
{
    if (payloads)
        return;
    payloads = harness_map((uint64_t)job.slot_count * sizeof *payloads);
    sizes = harness_map((uint64_t)job.slot_count * sizeof *sizes);
    drop_leftovers();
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
    enum mode mode = job.touch ? MODE_TOUCH : MODE_PLAIN;
    uint64_t passes[MAX_PASSES] = {0}, yardsticks[MAX_PASSES] = {0};
    unsigned warm = mailbox->warm_passes, count = mailbox->timed_passes;
    prepare();
    for (unsigned i = 0; i < warm + count; i++) {
        uint64_t elapsed_ns = pass_ns(ops, mode), yardstick_ns = yardstick_run_ns();
        if (i >= warm) {
            insert(passes, i - warm, elapsed_ns);
            insert(yardsticks, i - warm, yardstick_ns);
        }
    }
    mailbox->pass_ns = passes[(count - 1) / 2];
    mailbox->yardstick_ns = yardsticks[(count - 1) / 2];
}

void timing_latency(const struct op *ops)
{
    prepare();
    pass_ns(ops, MODE_LATENCY);
    memset(mailbox->latency, 0, sizeof mailbox->latency);
    pass_ns(ops, MODE_LATENCY);
}
