#include "model/verdict.h"

const char *const verdict_words[] = {"",  "better", "worse", "the same", "no clear difference",
                                     NULL};

#define F(...) FIELD(struct difference, __VA_ARGS__)
const struct schema difference_schema =
    SCHEMA(struct difference, F(ratio, REAL), F(low, REAL), F(high, REAL),
           F(verdict, ENUM, .words = verdict_words));
#undef F
