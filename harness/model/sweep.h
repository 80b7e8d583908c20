/* sweep.h - the rows of a run that are one source with different constants, and which is best. */
#pragma once
#include "model/results.h"

/* What sets the best apart: the first of these in which it differs from the next. */
enum merit { MERIT_INDEX, MERIT_UTIL, MERIT_SPEED, MERIT_WORK, MERIT_NONE };

struct sweep {
    GPtrArray *entries; /* as they were given */
    GPtrArray *ranked;  /* the valid ones, best first */
    const char *key;    /* lent: the constant that differs, if only one does; else NULL */
    enum merit merit;
    bool is_beyond_noise;
};

/* Of struct sweep. Each has at least two entries. */
GPtrArray *sweeps_of(const struct results *results);

/* NAN if it has none. More is better, but for work. */
double sweep_figure(const struct entry *entry, enum merit merit);

/* NULL if it is as the source has it. */
const char *sweep_value(const struct entry *entry, const char *key);
