#include "worker/resize.h"
#include "worker/allocator.h"
#include "worker/fault.h"
#include <string.h>
#include <sys/mman.h>

static size_t *kept_bytes; /* by request */
static size_t table_bytes;

void resize_prepare(const struct op *ops)
{
    munmap(kept_bytes, table_bytes);
    table_bytes = ((size_t)job.op_count + job.slot_count) * sizeof *kept_bytes;
    kept_bytes = harness_map(table_bytes);
    size_t *sizes = kept_bytes + job.op_count;
    for (uint32_t i = 0; i < job.op_count; i++) {
        size_t size = (size_t)allocator_block_size(&ops[i]), *held = &sizes[ops[i].slot];
        kept_bytes[i] = *held < size ? *held : size;
        *held = size;
    }
}

void *resize_by_copying(void *old, size_t size)
{
    void *fresh = size ? allocator.malloc(size) : NULL;
    if (fresh && old)
        memcpy(fresh, old, kept_bytes[mailbox->progress.op]);
    if (old && (fresh || !size))
        allocator.free(old);
    return fresh;
}
