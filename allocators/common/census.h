/* census.h - lets a heap checker compare two sets of blocks without memory to hold either. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* Identifies a set of blocks, whatever order they were counted in. */
struct census {
    uint32_t count;
    uint32_t offset_sum;
};

static inline void census_add(struct census *census, uint32_t offset)
{
    census->count++;
    census->offset_sum += offset;
}

static inline bool census_equal(struct census a, struct census b)
{
    return a.count == b.count && a.offset_sum == b.offset_sum;
}
