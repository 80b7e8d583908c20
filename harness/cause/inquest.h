/* inquest.h - goes through an observed replay, and finds the first thing that went wrong. */
#pragma once
#include "cause/clue.h"
#include "cause/layout.h"
#include "cause/source.h"

/* Rules are checked, and reads needed, for so many requests before a fault. */
enum { INQUEST_REQUESTS = 4000 };

/* Of the pass that failed. A sound allocator may break a rule where nothing reads it, so a broken
 * rule that has misled a later read comes before one that has not. `image` starts out new, and is
 * left as the replay ended. */
struct clue inquest_find(struct image *image, const struct heap_layout *layout,
                         struct source *source);

/* The first overrun or store outside the heap, in a replay that need not have failed. */
struct clue inquest_find_harm(const struct observation *seen);
