/* pattern.h - payload contents that depend on the block and on the offset in it. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/* A block above PATTERN_WHOLE_MAX carries the pattern on PATTERN_END bytes at each end only. */
enum { PATTERN_WHOLE_MAX = 64 << 20, PATTERN_END = 64 << 10 };
#define PATTERN_INTACT SIZE_MAX

/* Byte i of a pattern is byte i % 8 of `first + step * (i / 8)`. The zeroed struct is all zeros. */
struct pattern {
    uint64_t first, step;
};

struct pattern pattern_for(uint32_t block);

/* The bytes in the middle of a block of `size` that carry no pattern. */
static inline size_t pattern_gap(size_t size)
{
    return size > PATTERN_WHOLE_MAX ? size - 2 * (size_t)PATTERN_END : 0;
}

/* Writes the pattern of a block of `size` bytes, from offset `from` on. */
void pattern_write(struct pattern pattern, void *payload, size_t size, size_t from);

/* The first offset in [from, to) where a block of `size` differs, or PATTERN_INTACT. */
size_t pattern_compare(struct pattern pattern, const void *payload, size_t size, size_t from,
                       size_t to);
