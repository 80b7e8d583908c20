/* tables.h - the end of a heap's youth.
 *
 * The tables take 2 KB, which would outweigh the contents of a heap with a few blocks. Such a
 * "young" heap does without them, and so without size bins, quick lists and runs.
 */
#pragma once
#include "quick.h"

enum { YOUNG_MAX_BLOCKS = 16 };

struct tables {
    struct quick_table quick;
    struct bins_table bins;
};

static inline bool tables_are_due(void)
{
    return !quick.table && space.used_count >= YOUNG_MAX_BLOCKS;
}

/* A heap with no room for them stays young. */
OUT_OF_LINE static void tables_create(void)
{
    struct tables *tables = space_allocate_table(sizeof *tables);
    if (!tables)
        return;
    bins_adopt(&tables->bins);
    quick_adopt(&tables->quick);
}
