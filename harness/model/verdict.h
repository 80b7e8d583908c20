/* verdict.h - how one figure stands against another. */
#pragma once
#include "model/schema.h"

enum verdict { VERDICT_NONE, VERDICT_BETTER, VERDICT_WORSE, VERDICT_SAME, VERDICT_UNCLEAR };
extern const char *const verdict_words[];

/* For a figure of which less is better. */
struct difference {
    double ratio, low, high; /* new over old, and its interval */
    enum verdict verdict;
};
extern const struct schema difference_schema;
