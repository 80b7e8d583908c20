/* listing.h - follows which blocks are on a free list, call by call, so that a block which is
 * listed twice or merged while listed is seen in the middle of a request. */
#pragma once
#include "cause/clue.h"
#include "cause/layout.h"
#include "cause/source.h"

struct listing {
    const struct heap_layout *layout;
    const struct image *image;
    struct source *source;
    GTree *members;      /* by block: 1 + the store that listed it */
    uint32_t call_first; /* the first access of the call in hand */
    struct clue clue;    /* the first of this request that still holds */
};

struct listing listing_new(const struct heap_layout *layout, const struct image *image,
                           struct source *source);
void listing_clear(struct listing *listing);

/* Call it after each step of the image. */
void listing_look(struct listing *listing);
