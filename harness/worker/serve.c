#include "worker/serve.h"
#include "worker/allocator.h"
#include "worker/fault.h"
#include "worker/memlib.h"

static uint64_t uncounted[TALLY_SITES]; /* takes the steps of a library as it loads */
static uint64_t *steps = uncounted;
static uintptr_t library_start;

static size_t index_of(const void *site)
{
    return ((uintptr_t)site - library_start) / SITE_BYTES % TALLY_SITES;
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the compiler's name */
EXPORT void __sanitizer_cov_trace_pc(void) { steps[index_of(__builtin_return_address(0))]++; }

void serve_note_copy(size_t bytes, const void *site)
{
    if (job.has_tally)
        mailbox_tally(mailbox)->copied_bytes[index_of(site)] += bytes;
}

static void count_under(unsigned kind)
{
    steps = job.has_tally ? mailbox_tally(mailbox)->steps[kind] : uncounted;
}

void serve_pass(const struct op *ops)
{
    void **payloads = harness_map((uint64_t)job.slot_count * sizeof *payloads);
    library_start = (uintptr_t)mailbox->library_start;
    count_under(TALLY_INIT);
    allocator_begin_pass();
    for (uint32_t i = 0; i < job.op_count; i++) {
        const struct op *op = &ops[i];
        mailbox->progress.op = i;
        count_under(op->kind);
        if (op->size > SIZE_MAX)
            allocator_returned_null(op);
        payloads[op->slot] = allocator_request(&allocator, op, payloads[op->slot]);
        if (!payloads[op->slot] && op->size)
            allocator_returned_null(op);
    }
}
