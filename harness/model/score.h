/* score.h - from an allocator's rows to its totals and perf index, and speeds side by side. */
#pragma once
#include "model/results.h"
#include "util/stats.h"

enum { ALL_TRACES = -1 };

/* Works out each row's times from its samples, then the entry's validity, totals and interval. */
void score_entry(const struct results *results, struct entry *entry, bool gets_index);

/* The Kops of `entry` over that of `base`, from rounds in which they alternated in one run. */
struct estimate score_paired(const struct results *results, const struct entry *base,
                             const struct entry *entry, int trace, double confidence);

/* Kops times the yardstick's time: a speed that the machine's state drops out of, to compare
 * across runs. NAN if the entry was not timed. */
struct estimate score_relative(const struct results *results, const struct entry *entry,
                               double confidence);

/* How many points the index moves within the interval of Kops. A grade may have this many. */
double score_doubt(const struct results *results, const struct entry *entry);
#define GRADE_DOUBT_POINTS 2.0
