/* contest.h - the cold rows of one trace, in the shape of `try`'s results, so that one code judges,
 * advises and draws for both. It borrows all that it shows. */
#pragma once
#include "model/results.h"

struct contest {
    struct results
        results; /* each entry has its row's usage; plain glibc is first, if it is here */
    struct trace_source *source;
    guint trace;
    bool has_glibc;
    struct program program;
};

/* One for each trace that has a cold row. A row that has no figures is not valid. */
GPtrArray *contests_of(const struct results *results);

/* The row that an entry of the contest stands for. */
static inline const struct row *contest_row(const struct contest *contest,
                                            const struct entry *entry)
{
    return entry->traces->pdata[contest->trace];
}

/* The program's own figure, as it was recorded; or NAN. */
double contest_own(const struct contest *contest, enum quantity quantity);

/* The recorded command, or words that stand for it. */
const char *contest_command(const struct witness *program);
