/* block.h - boundary-tagged blocks. A block's size counts both of its tags, which are equal.
 *
 *   | tag | payload, aligned ...        | tag |      tag = size | flags
 *   ^ struct block *                          ^ block_next()
 *
 * Tags and links are only ever accessed as uint32_t, and only after being stored as such, so the
 * types that a payload once held there do not matter.
 */
#pragma once
#include <assert.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef MM_ALIGN /* 16 for real programs and the later editions */
#define MM_ALIGN 8
#endif

enum {
    BLOCK_ALIGN = MM_ALIGN,
    BLOCK_TAG_BYTES = 2 * sizeof(uint32_t),
    BLOCK_MIN_BYTES = 16, /* two tags and two links */
};

enum {
    BLOCK_FREE = 0,
    BLOCK_USED = 1,
    BLOCK_RESERVED = 2, /* held back for the live block below it to grow into */
    BLOCK_FLAGS = BLOCK_ALIGN - 1,
};
static_assert((BLOCK_USED | BLOCK_RESERVED) <= BLOCK_FLAGS, "alignment leaves the flag bits zero");

struct block {
    uint32_t tag;
    unsigned char payload[];
};

static inline uint32_t tag_size(uint32_t tag) { return tag & ~(uint32_t)BLOCK_FLAGS; }
static inline uint32_t block_size(const struct block *b) { return tag_size(b->tag); }
static inline uint32_t block_flags(const struct block *b) { return b->tag & BLOCK_FLAGS; }
static inline bool block_is_used(const struct block *b) { return b->tag & BLOCK_USED; }

/* Whether malloc may take the block: it is neither used nor reserved. Its tag is then its size. */
static inline bool block_is_available(const struct block *b) { return block_flags(b) == 0; }

static inline struct block *block_of(void *payload)
{
    return (struct block *)((char *)payload - offsetof(struct block, payload));
}

static inline struct block *block_at(struct block *b, uint32_t bytes_above)
{
    return (struct block *)((char *)b + bytes_above);
}

static inline struct block *block_next(struct block *b) { return block_at(b, block_size(b)); }

/* The footer of the block below. */
static inline uint32_t *block_tag_below(struct block *b) { return (uint32_t *)b - 1; }

static inline struct block *block_prev(struct block *b)
{
    return (struct block *)((char *)b - tag_size(*block_tag_below(b)));
}

static inline void block_write(struct block *b, uint32_t size, uint32_t flags)
{
    assert(size >= BLOCK_MIN_BYTES && size % BLOCK_ALIGN == 0);
    b->tag = size | flags;
    *block_tag_below(block_at(b, size)) = size | flags;
}

/* mem_sbrk takes an int, which bounds a request and keeps sums of sizes within 32 bits. */
static inline bool block_can_hold(size_t request) { return request > 0 && request <= INT_MAX; }

static inline uint32_t block_size_for(size_t request)
{
    static_assert(1 + BLOCK_TAG_BYTES > BLOCK_MIN_BYTES - BLOCK_ALIGN, "rounds up to the minimum");
    assert(block_can_hold(request));
    return tag_size((uint32_t)request + BLOCK_TAG_BYTES + BLOCK_ALIGN - 1);
}
