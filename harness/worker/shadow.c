#include "worker/shadow.h"
#include "worker/fault.h"
#include "worker/vector.h"

/* One bit a granule, in leaves made on demand. A range that covers a leaf not yet made marks it
 * WHOLE instead, so a block of many gigabytes needs next to no memory. */
enum { LEAF_LOG2 = 21, LEAF_BITS = 1 << LEAF_LOG2 };
#define WHOLE ((uint64_t *)1)

static uint64_t **leaves;
static uint64_t origin;
static unsigned granule_log2;

void shadow_create(uint64_t base, uint64_t bytes, unsigned granule)
{
    granule_log2 = (unsigned)__builtin_ctz(granule);
    origin = base >> granule_log2;
    leaves = harness_map(((bytes >> granule_log2 >> LEAF_LOG2) + 2) * sizeof *leaves);
}

VECTORIZED static uint64_t flip_words(uint64_t *words, uint32_t count)
{
    uint64_t seen = 0;
    for (uint32_t i = 0; i < count; i++) {
        seen |= words[i];
        words[i] = ~words[i];
    }
    return seen;
}

static uint64_t flip_mask(uint64_t *word, uint64_t mask)
{
    *word ^= mask;
    return ~*word & mask;
}

/* Flips bits `first` to `last` and returns whether any of them was set. */
static bool flip_bits(uint64_t *leaf, uint32_t first, uint32_t last)
{
    uint64_t head = UINT64_MAX << first % 64, tail = UINT64_MAX >> (63 - last % 64);
    uint32_t low = first / 64, high = last / 64;
    if (low == high)
        return flip_mask(&leaf[low], head & tail);
    uint64_t seen = flip_mask(&leaf[low], head) | flip_mask(&leaf[high], tail);
    return seen | (high - low > 1 ? flip_words(&leaf[low + 1], high - low - 1) : 0);
}

static bool flip(uint64_t address, uint64_t bytes)
{
    uint64_t first = (address >> granule_log2) - origin;
    uint64_t last = ((address + bytes - 1) >> granule_log2) - origin;
    bool seen = false;
    for (uint64_t stop; first <= last; first = stop + 1) {
        stop = (first | (LEAF_BITS - 1)) < last ? first | (LEAF_BITS - 1) : last;
        uint64_t **leaf = &leaves[first >> LEAF_LOG2];
        if (*leaf == WHOLE) {
            seen = true;
            *leaf = NULL;
        } else if (!*leaf && stop - first == LEAF_BITS - 1) {
            *leaf = WHOLE;
        } else {
            if (!*leaf)
                *leaf = harness_map(LEAF_BITS / 8);
            seen |= flip_bits(*leaf, first % LEAF_BITS, stop % LEAF_BITS);
        }
    }
    return seen;
}

bool shadow_claim(uint64_t address, uint64_t bytes) { return !flip(address, bytes); }
void shadow_release(uint64_t address, uint64_t bytes) { flip(address, bytes); }

void shadow_prefetch(uint64_t address)
{
    uint64_t bit = (address >> granule_log2) - origin;
    __builtin_prefetch((char *)leaves[bit >> LEAF_LOG2] + bit % LEAF_BITS / 8);
}
