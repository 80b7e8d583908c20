/* profile.h - what a trace asks of an allocator: counts, peak, sizes and lifetimes. */
#pragma once
#include "trace/trace.h"

struct profile_range {
    int64_t from, to, count; /* both ends are included */
};

struct distribution {
    int64_t count;
    int64_t min, median, p90, p99, max; /* by nearest rank; -1 if `count` is 0 */
    GPtrArray *histogram; /* struct profile_range: up to each power of two, if not empty */
    GPtrArray *commonest; /* struct profile_range: single values, the most frequent first */
};

struct profile {
    const char *name;
    int64_t ops;
    struct profile_counts {
        int64_t malloc, calloc, memalign, realloc, free;
    } counts;
    int64_t peak_bytes, peak_op, peak_blocks;
    int64_t end_bytes, end_blocks; /* never freed */
    int64_t format, threads;
    double foreign_share; /* of the blocks that end, those that do so in another thread */
    double duration_secs;
    int64_t written_peak_bytes;
    struct witness program;
    struct distribution sizes;     /* of each request that leaves a block */
    struct distribution lifetimes; /* in requests, of each block that ends; realloc continues one */
};

/* Fills a profile whose lists exist and are empty. What format 1 does not tell is NAN or -1. */
void profile_measure(const struct trace *trace, struct profile *profile);
