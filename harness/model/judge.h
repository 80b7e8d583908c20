/* judge.h - what the samples of `bench try`, or of cold replays, show against plain glibc. */
#pragma once
#include "model/results.h"
#include "util/stats.h"

/* Sets every figure, interval and verdict from the samples, and the rows to use. */
void judge_results(struct results *results);

/* The same for the cold rows of each trace. */
void judge_replays(struct results *results);

/* Sets its value and interval from its samples. */
void judge_gauge(struct gauge *gauge);

/* Better or worse only if the interval excludes 1, and the difference is above both the quantity's
 * least amount and `least_share`. `old` is the figure that the ratio is of. */
struct difference judge_ratio(enum quantity quantity, double old, struct estimate ratio,
                              double least_share);

/* Whether a run with this peak is nearer to the median than the one whose timeline is kept. */
bool judge_is_more_typical(const struct usage *usage, double peak);

/* The figure that speed goes by: a server's is the wall time of its load. */
enum quantity judge_speed_quantity(const struct program *program);

/* The valid row with the least of a quantity, of those that were not dropped. Where several are
 * close on memory, it is the fastest of them. */
const struct entry *judge_leader(const struct results *results, enum quantity quantity);

static inline const struct gauge *gauge_of(const struct entry *entry, enum quantity quantity)
{
    return &entry->usage->gauges[quantity];
}
