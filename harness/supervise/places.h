/* places.h - which lines of an allocator's source some code offsets belong to. */
#pragma once
#include "plugin/plugin.h"

/* Strings are interned, and are the allocator's own word. */
struct place {
    const char *function;
    const char *path, *file; /* `file` is the last part of the path, as a name to show */
    unsigned line;           /* 0 if it is not known */
    unsigned index;          /* of its offset among those that were asked about */
};

/* What addr2line says of the offsets, as struct place: one for each, or with `shows_inlines` one
 * for each function that it was inlined into as well. Empty if that fails. */
GArray *places_find(const struct plugin *plugin, const uint64_t *offsets, size_t count,
                    bool shows_inlines);

/* "mm.c:88". */
const char *place_text(const struct place *place);
