#include "worker/check.h"
#include "worker/allocator.h"
#include "worker/fault.h"
#include "worker/heap.h"
#include "worker/pattern.h"

#include "worker/hand.h"
#include "worker/observe.h"
#include "worker/shadow.h"
#include "worker/stopwatch.h"
#include <signal.h>

struct block {
    char *payload;        /* NULL in an empty slot */
    size_t size, written; /* the pattern is that of a block of `written` bytes */
    uint32_t origin, resized;
};

static struct block *blocks;

static _Noreturn void blame(enum fault_kind kind, const struct block *block, uint64_t value)
{
    mailbox->fault.value = value;
    mailbox->fault.block =
        (struct block_note){(uintptr_t)block->payload, block->size, block->origin, block->resized};
    fault_raise(kind, NULL);
}

static _Noreturn void blame_overlap(const struct block *fresh)
{
    const struct block *other = blocks;
    for (; other < &blocks[job.slot_count - 1]; other++)
        if (other->payload && other->size && other->payload < fresh->payload + fresh->size &&
            fresh->payload < other->payload + other->size)
            break;
    blame(FAULT_OVERLAP, other, 0);
}

/* The first `held` bytes are claimed already. */
static void claim(const struct op *op, const struct block *fresh, size_t held, struct range room)
{
    uint64_t address = (uintptr_t)fresh->payload, alignment = allocator_block_alignment(op);
    mailbox->fault.address = address;
    if (address & (alignment - 1))
        blame(FAULT_MISALIGNED, fresh, alignment);
    if (fresh->size == 0)
        return;
    if (address < room.start || fresh->size > room.bytes ||
        address - room.start > room.bytes - fresh->size)
        blame(FAULT_OUTSIDE_HEAP, fresh, 0);
    held = (held + job.alignment - 1) & ~(size_t)(job.alignment - 1);
    if (fresh->size > held && !shadow_claim(address + held, fresh->size - held))
        blame_overlap(fresh);
}

static void release(struct block *block, bool keeps_claim)
{
    if (block->payload && block->size && !keeps_claim)
        shadow_release((uintptr_t)block->payload, block->size);

    *block = (struct block){0};
}

/* Bytes [from, to) of `block`, which may have moved to `payload`, must hold its pattern. */
static void expect_pattern(enum fault_kind kind, const struct block *block, const char *payload,
                           size_t from, size_t to)
{
    size_t at = pattern_compare(pattern_for(block->origin), payload, block->written, from, to);
    if (at != PATTERN_INTACT)
        blame(kind, block, at);
}

/* Writes bytes [from, to), which come after those that the block has already. */
static void write_block(struct block *block, size_t from, size_t to, bool must_be_zero)
{
    size_t at = must_be_zero ? pattern_compare((struct pattern){0}, block->payload, to, from, to)
                             : PATTERN_INTACT;
    if (at != PATTERN_INTACT)
        blame(FAULT_NOT_ZEROED, block, at);
    size_t gap_end = job.fills_huge_blocks && pattern_gap(to) ? to - PATTERN_END : 0;
    for (at = from > PATTERN_END ? from & ~(size_t)4095 : PATTERN_END; at < gap_end; at += 4096)
        block->payload[at] = 1;
    pattern_write(pattern_for(block->origin), block->payload, to,
                  pattern_gap(block->written) ? 0 : from);
    block->written = to;
}

static void fill(const struct op *op, const struct block *old, struct block *fresh, size_t written)
{
    size_t kept = old->written < fresh->size ? old->written : fresh->size;
    if (kept)
        expect_pattern(FAULT_REALLOC_DATA, old, fresh->payload, 0, kept);
    written = written >= op->size ? fresh->size : written;
    fresh->written = old->written;
    write_block(fresh, kept, written > kept ? written : kept, op->kind == OP_CALLOC);
}

static size_t check_write(const struct op *ops, uint32_t slot, size_t written)
{
    struct block *block = &blocks[slot];
    size_t before = block->written;
    if (written > before)
        write_block(block, before, written, ops[block->resized].kind == OP_CALLOC);
    return block->written - before;
}

static struct holding check_holding(uint32_t slot)
{
    return (struct holding){blocks[slot].payload, blocks[slot].written};
}

static char *make_request(const struct op *op, uint32_t index, char *old, bool is_clocked)
{
    if (op->size > SIZE_MAX)
        fault_raise(FAULT_NULL, "the size does not fit this word size");
    if (index == job.stop_op && mailbox->progress.pass == job.stop_pass)
        raise(SIGTRAP);
    harness_leave();
    if (is_clocked)
        stopwatch_start();
    char *payload = allocator_request(&allocator, op, old);
    if (is_clocked)
        mailbox->requests_ns += stopwatch_stop_ns();
    harness_enter();
    observe_return(payload);
    if (!payload && op->size)
        allocator_returned_null(op);
    return payload;
}

/* Puts what a request returned in its slot, if the address is sound. */
static void check_address(const struct op *op, uint32_t index, char *payload, struct range room)
{
    struct block *slot = &blocks[op->slot], old = *slot;
    bool grew_in_place = payload == old.payload && op->size >= old.size;
    release(slot, grew_in_place);
    if (!payload)
        return;
    struct block fresh = {payload, (size_t)allocator_block_size(op), 0,
                          old.payload ? old.origin : index, index};
    claim(op, &fresh, grew_in_place ? old.size : 0, room);
    *slot = fresh;
}

/* What a realloc keeps is read once, afterwards. `bench` tells earlier damage from a bad copy by
 * replaying with a watch on the byte. */
static void check_payload(const struct op *op, uint32_t index, size_t written)
{
    struct block *slot = &blocks[op->slot], old = *slot;
    if (op->size < old.written)
        expect_pattern(FAULT_CORRUPT, &old, old.payload, (size_t)op->size, old.written);
    char *payload = make_request(op, index, old.payload, job.clocks_requests);
    check_address(op, index, payload, interface.room());
    if (slot->payload)
        fill(op, &old, slot, written);
}

/* With a million live blocks every step misses the cache, so what later requests need is fetched
 * early: first the slot, then what it points to. */
static void look_ahead(const struct op *ops, uint32_t index)
{
    if (job.slot_count < 4096 || job.op_count - index <= 16)
        return;
    __builtin_prefetch(&blocks[ops[index + 16].slot]);
    const struct block *block = &blocks[ops[index + 8].slot];
    const char *payload = block->payload;
    if (block->size) {
        __builtin_prefetch(payload);
        __builtin_prefetch(payload + 32);
        shadow_prefetch((uintptr_t)payload);
    }
}

static void check_watched_byte(const struct op *ops)
{
    const struct block *block = &blocks[ops[job.watch_origin].slot];
    size_t at = (size_t)job.watch_offset;
    mailbox->progress.stage = STAGE_WATCH;
    if (block->origin == job.watch_origin && at < block->written)
        expect_pattern(FAULT_CORRUPT, block, block->payload, at, at + 1);
    mailbox->progress.stage = STAGE_REQUEST;
}

static void drop_leftovers(void)
{
    mailbox->progress.stage = STAGE_END;
    for (struct block *block = blocks; block < &blocks[job.slot_count]; block++) {
        if (block->payload && interface.frees_leftovers) {
            harness_leave();
            allocator_free_leftover(block->payload);
            harness_enter();
        }
        release(block, false);
    }
    harness_leave();
}

void check_leftovers(void)
{
    mailbox->progress.stage = STAGE_END;
    for (struct block *block = blocks; block < &blocks[job.slot_count]; block++)
        if (block->payload)
            expect_pattern(FAULT_CORRUPT, block, block->payload, 0, block->written);
    drop_leftovers();
}

static void make_tables(void)
{
    if (blocks)
        return;
    blocks = harness_map((uint64_t)job.slot_count * sizeof *blocks);
    struct range reach = interface.reach();
    shadow_create(reach.start, reach.bytes, job.alignment);
}

static void check_heap(void)
{
    harness_leave();
    allocator_check_heap();
    harness_enter();
}

static void check_begin_pass(void)
{
    make_tables();
    stopwatch_start();
    allocator_begin_pass();
    mailbox->requests_ns = stopwatch_stop_ns();
    if (job.check_every)
        check_heap();
}

static void check_request(const struct op *ops, uint32_t index, size_t written)
{
    mailbox->progress.op = index;
    look_ahead(ops, index);
    check_payload(&ops[index], index, written);
    if (job.watch_origin != NO_OP)
        check_watched_byte(ops);
    if (job.check_every && (index + 1) % job.check_every == 0)
        check_heap();
}

const struct hand hand_checking = {check_begin_pass, check_request, check_write, check_holding};

void check_payload_pass(const struct op *ops)
{
    check_begin_pass();
    if (interface.begin_counting)
        interface.begin_counting();
    for (uint32_t i = 0; i < job.op_count; i++) {
        check_request(ops, i, (size_t)ops[i].size);
        if (interface.count_request) /* the trace has an empty request after its last */
            interface.count_request(i, blocks[ops[i + 1].slot].size);
    }
}

static void tally_block(const struct mm_block *block, void *context)
{
    struct walk_note *walk = context;
    walk->used_bytes += block->used ? block->bytes : 0;
    walk->tag_bytes += block->used ? block->tag_bytes : 0;
    walk->free_bytes += block->used ? 0 : block->bytes;
}

static void log_step(const struct op *op, uint32_t index)
{
    const char *payload = blocks[op->slot].payload;
    mailbox->steps[index] =
        (struct step_note){payload ? (uintptr_t)payload - heap_base() : 0, heap_highest_bytes()};
    if (index == job.walk_op && allocator.walk) {
        harness_leave();
        allocator.walk(tally_block, &mailbox->walk);
        mailbox->walked = true;
    }
}

void check_address_pass(const struct op *ops)
{
    uint32_t digest = 0;
    stopwatch_start();
    allocator_begin_pass();

    for (uint32_t i = 0; i < job.op_count; i++) {
        const struct op *op = &ops[i];
        mailbox->progress.op = i;
        look_ahead(ops, i);
        char *payload = make_request(op, i, blocks[op->slot].payload, false);
        digest = heap_digest(digest, payload);
        check_address(op, i, payload, interface.room());
        if (job.walk_op != NO_OP)
            log_step(op, i);
    }
    mailbox->pass_ns = stopwatch_stop_ns();
    mailbox->placement = heap_digest_end(digest);
    if (interface.count_address_pass)
        interface.count_address_pass();
    drop_leftovers();
}

void check_logged_pass(const struct op *ops, void *const *payloads)
{
    harness_enter();
    make_tables();

    mailbox->progress.stage = STAGE_REQUEST;
    for (uint32_t i = 0; i < job.op_count; i++) {
        mailbox->progress.op = i;
        check_address(&ops[i], i, payloads[i], (struct range){heap_base(), heap_highest_bytes()});
    }
    if (heap_highest_bytes() > mailbox->stray_heap_bytes)
        mailbox->stray_heap_bytes = heap_highest_bytes();
    drop_leftovers();
}
