#include "worker/allocator.h"
#include "worker/fault.h"
#include "worker/hand.h"

enum { PAGE_BYTES = 4096, AHEAD = 8 };

static struct holding *blocks;

static void begin(void)
{
    blocks = harness_map((uint64_t)job.slot_count * sizeof *blocks);
    allocator_begin_pass();
}

static size_t write_more(const struct op *ops, uint32_t slot, size_t written)
{
    (void)ops;
    struct holding *block = &blocks[slot];
    size_t before = block->written;
    if (written <= before)
        return 0;
    for (size_t at = before; at < written; at += PAGE_BYTES)
        block->payload[at] = 1;
    block->payload[written - 1] = 1;
    block->written = written;
    return written - before;
}

static void request(const struct op *ops, uint32_t index, size_t written)
{
    const struct op *op = &ops[index];
    struct holding *block = &blocks[op->slot];
    if (job.op_count - index > 2 * AHEAD) {
        __builtin_prefetch(&blocks[ops[index + 2 * AHEAD].slot]);
        __builtin_prefetch(blocks[ops[index + AHEAD].slot].payload);
    }
    mailbox->progress.op = index;
    harness_leave();
    block->payload = allocator_request(&allocator, op, block->payload);
    harness_enter();
    if (!block->payload && op->size)
        allocator_returned_null(op);
    block->written = block->written < op->size ? block->written : (size_t)op->size;
    write_more(ops, op->slot, written);
}

static struct holding holding(uint32_t slot) { return blocks[slot]; }

const struct hand hand_touching = {begin, request, write_more, holding};
