#include "worker/allocator.h"
#include "worker/fault.h"
#include "worker/heap.h"
#include "worker/observe.h"
#include "worker/pattern.h"
#include "worker/resize.h"
#include <string.h>

struct allocator allocator;

static void *emulate_calloc(size_t count, size_t size)
{
    size_t bytes = count * size;
    char *payload = allocator.malloc(bytes);
    harness_enter();
    if (payload && !(pattern_gap(bytes) && heap_zero_pages(payload, bytes)))
        memset(payload, 0, bytes);
    harness_leave();
    return payload;
}

static size_t slack_for(uint64_t alignment)
{
    return alignment > job.alignment ? (size_t)alignment - job.alignment : 0;
}

static void *emulate_memalign(size_t alignment, size_t size)
{
    size_t slack = slack_for(alignment);
    return size > SIZE_MAX - slack ? NULL : allocator.malloc(size + slack);
}

/* Some courses leave realloc out, so its absence is a fault only on a trace that needs it. */
static void *missing_realloc(void *payload, size_t size)
{
    (void)payload, (void)size;
    fault_raise(FAULT_BUILD, "it does not define realloc, which this trace needs");
}

void allocator_load(const struct op *ops)
{
    interface.load();

    if (!allocator.calloc) {
        allocator.calloc = emulate_calloc;
        mailbox->emulated_kinds |= 1u << OP_CALLOC;
    }
    if (!allocator.memalign) {
        allocator.memalign = emulate_memalign;
        mailbox->emulated_kinds |= 1u << OP_MEMALIGN;
    }
    if (!allocator.realloc && interface.may_lack_realloc) {
        resize_prepare(ops);
        allocator.realloc = resize_by_copying;
        mailbox->emulated_kinds |= 1u << OP_REALLOC;
    }
    if (!allocator.realloc)
        allocator.realloc = missing_realloc;
}

void allocator_begin_pass(void)
{
    volatile struct progress *progress = &mailbox->progress;
    progress->op = NO_OP;
    progress->stage = STAGE_INIT;
    progress->pass++;
    if (interface.begin_pass)
        interface.begin_pass();
    observe_return(NULL);
    progress->stage = STAGE_REQUEST;
}

/* A bool is true for a sound heap, and a negative number never is. Beyond that the labs disagree on
 * what an int means, so the answer for the first, empty heap is taken to mean sound. */
static const char *lab_checker_objection(void)
{
    static bool asked, sound;
    if (job.checker == CHECKER_VOID) {
        ((void (*)(int))allocator.checker)(0);
        return NULL;
    }
    if (job.checker == CHECKER_BOOL)
        return ((bool (*)(int))allocator.checker)(0) ? NULL : "it returned false";
    int answer = ((int (*)(int))allocator.checker)(0);
    if (answer < 0)
        return "it returned a negative number";
    if (!asked)
        sound = answer;
    asked = true;
    return (answer != 0) == sound ? NULL : "its answer is not the one it gave for the empty heap";
}

void allocator_check_heap(void)
{
    if (!allocator.checker)
        return;
    mailbox->progress.stage = STAGE_HEAP_CHECK;
    const char *objection = job.checker == CHECKER_TEXT
                                ? ((const char *(*)(void))allocator.checker)()
                                : lab_checker_objection();
    if (objection)
        fault_raise(FAULT_HEAP_CHECK, objection);
    mailbox->progress.stage = STAGE_REQUEST;
}

uint64_t allocator_block_size(const struct op *op)
{
    bool padded = op->kind == OP_MEMALIGN && allocator.memalign == emulate_memalign;
    return op->size + (padded ? slack_for(UINT64_C(1) << op->align_log2) : 0);
}

uint64_t allocator_block_alignment(const struct op *op)
{
    uint64_t alignment = job.alignment;
    if (interface.natural_alignment && op->size >= interface.natural_alignment)
        alignment = interface.natural_alignment;
    uint64_t asked = UINT64_C(1) << op->align_log2;
    return allocator.memalign != emulate_memalign && asked > alignment ? asked : alignment;
}

_Noreturn void allocator_returned_null(const struct op *op)
{
    if (interface.on_null)
        interface.on_null((size_t)op->size);
    fault_raise(FAULT_NULL, NULL);
}

void allocator_free_leftover(void *payload)
{
    mailbox->progress.leftovers++;
    allocator.free(payload);
}
