#include "worker/pattern.h"
#include "util/random.h"
#include "worker/vector.h"

typedef uint64_t loose_word __attribute__((aligned(1), may_alias));

struct pattern pattern_for(uint32_t block)
{
    return (struct pattern){.first = random_mix(block + RANDOM_STEP), .step = RANDOM_STEP};
}

static uint64_t word_at(struct pattern pattern, size_t offset)
{
    return pattern.first + pattern.step * (offset / 8);
}

static unsigned char byte_at(struct pattern pattern, size_t offset)
{
    uint64_t word = word_at(pattern, offset);
    return ((const unsigned char *)&word)[offset % 8];
}

VECTORIZED static void write_words(loose_word *words, size_t count, uint64_t next, uint64_t step)
{
    for (size_t i = 0; i < count; i++, next += step)
        words[i] = next;
}

VECTORIZED static uint64_t words_differ(const loose_word *words, size_t count, uint64_t next,
                                        uint64_t step)
{
    uint64_t difference = 0;
    if (count >= 256) /* loads that straddle cache lines take twice as long */
        for (; (uintptr_t)words % 64 >= 8; count--, next += step)
            difference |= *words++ ^ next;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++, next += step)
        difference |= words[i] ^ next;
    return difference;
}

static void write_range(struct pattern pattern, unsigned char *bytes, size_t at, size_t to)
{
    for (; at < to && at % 8; at++)
        bytes[at] = byte_at(pattern, at);
    if (at >= to)
        return;
    size_t count = (to - at) / 8;
    write_words((loose_word *)(bytes + at), count, word_at(pattern, at), pattern.step);
    for (at += count * 8; at < to; at++)
        bytes[at] = byte_at(pattern, at);
}

static size_t compare_range(struct pattern pattern, const unsigned char *bytes, size_t at,
                            size_t to)
{
    for (; at < to && at % 8; at++)
        if (bytes[at] != byte_at(pattern, at))
            return at;
    if (at >= to)
        return PATTERN_INTACT;
    size_t count = (to - at) / 8;
    if (!words_differ((const loose_word *)(bytes + at), count, word_at(pattern, at), pattern.step))
        at += count * 8;
    for (; at < to; at++)
        if (bytes[at] != byte_at(pattern, at))
            return at;
    return PATTERN_INTACT;
}

static size_t larger(size_t a, size_t b) { return a > b ? a : b; }

void pattern_write(struct pattern pattern, void *payload, size_t size, size_t from)
{
    if (pattern_gap(size)) {
        write_range(pattern, payload, from, PATTERN_END);
        from = larger(from, size - PATTERN_END);
    }
    write_range(pattern, payload, from, size);
}

size_t pattern_compare(struct pattern pattern, const void *payload, size_t size, size_t from,
                       size_t to)
{
    if (pattern_gap(size)) {
        size_t at = compare_range(pattern, payload, from, to < PATTERN_END ? to : PATTERN_END);
        if (at != PATTERN_INTACT)
            return at;
        from = larger(from, size - PATTERN_END);
    }
    return compare_range(pattern, payload, from, to);
}
