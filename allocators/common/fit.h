/* fit.h - picks one of the available blocks that a search meets, as design.fit directs. */
#pragma once
#include "design.h"

/* `*choice` starts as NULL. Returns true when no later candidate could replace it. */
static inline bool fit_consider(struct block **choice, struct block *candidate, uint32_t size)
{
    if (candidate->tag < size)
        return false;
    switch (design.fit) {
    case FIT_BEST:
        if (!*choice || candidate->tag < (*choice)->tag)
            *choice = candidate;
        return candidate->tag == size;
    case FIT_WORST:
        if (!*choice || candidate->tag > (*choice)->tag)
            *choice = candidate;
        return false;
    default:
        *choice = candidate;
        return true;
    }
}
