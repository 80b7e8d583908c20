/* op.h - one request of a trace, as `bench` and the workers of both word sizes hold it. */
#pragma once
#include <assert.h>
#include <stdbool.h>
#include <stdint.h>

enum op_kind { OP_MALLOC, OP_FREE, OP_REALLOC, OP_CALLOC, OP_MEMALIGN, OP_FREE_NULL, OP_KINDS };
#define OP_LETTERS "afrcm" /* as a file spells each kind; OP_FREE_NULL is "f -1" */

#define OP_NAMES "malloc", "free", "realloc", "calloc", "memalign", "free"

static inline const char *op_name(enum op_kind kind) { return (const char *[]){OP_NAMES}[kind]; }

/* A live block owns one slot, and slots are reused, so tables of blocks stay as small as the most
 * blocks ever live. A realloc whose slot is empty is realloc(NULL). Slot 0 is always empty. */
struct op {
    uint64_t size; /* 0 for a free */
    uint32_t slot;
    uint8_t kind;
    uint8_t align_log2; /* OP_MEMALIGN only */
    uint16_t unused;
};
static_assert(sizeof(struct op) == 16, "the same layout at 32 and 64 bit");

/* Whether the slot is empty after this request. */
static inline bool op_ends_block(const struct op *op)
{
    return op->kind == OP_FREE || op->kind == OP_FREE_NULL ||
           (op->kind == OP_REALLOC && op->size == 0);
}
