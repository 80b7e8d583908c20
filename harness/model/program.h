/* program.h - the part of the results model that `bench try` fills in: a real program, and what it
 * used under each allocator. The conventions are those of results.h. */
#pragma once
#include "model/verdict.h"
#include "trace/witness.h"
#include <stdint.h>

struct program {
    GPtrArray *command;
    char *load, *ready, *prepare; /* shell commands */
    const char *folder, *input;
    bool piped;   /* its input came from our own */
    int64_t runs; /* --runs, if it was given */

    int64_t total_runs;
    bool interrupted;
    int64_t cores;          /* that it could run on */
    const char *huge_pages; /* the system's mode for transparent ones */
    bool threaded;
    int64_t processes;              /* the most at once */
    double sample_interval_secs;    /* the longest, while there were several */
    GPtrArray *findings;            /* sentences on how it allocates, and how it ends */
    const char *smallest, *fastest; /* the rows to use; NULL where none clearly beats glibc */
};

/* `try` measures the first four. A cold replay measures those of memory. */
enum quantity { PEAK_MEMORY, MEAN_MEMORY, CPU_TIME, WALL_TIME, END_MEMORY, ALL_QUANTITIES };
#define QUANTITIES END_MEMORY

extern const enum quantity cold_quantities[3];

extern const struct quantity_kind {
    const char *key, *noun;
    bool is_memory;                   /* in bytes; the others are in seconds */
    double least_share, least_amount; /* a smaller difference is none */
} quantities[ALL_QUANTITIES];

/* Its JSON keys are the quantity's own, and that with _ci, _samples and _vs_glibc. */
struct gauge {
    double value;
    GArray *ci;      /* low and high, 95% */
    GArray *samples; /* one for each round that the row took part in */
    struct difference vs_glibc;
};

struct usage {
    struct gauge gauges[ALL_QUANTITIES];
    GArray *timeline_secs, *timeline_rss_bytes; /* of a typical run */
    bool dropped;                               /* early, as it could not win */
    char *use;                                  /* the shell command that gives this row */
    char *adapter;                              /* what had to be added to a lab allocator */
    char *failure, *output;                     /* why it is not valid; the end of its stderr */
};

extern const struct schema program_schema, usage_schema, cold_usage_schema, witness_schema;

static inline guint gauge_count(const struct gauge *gauge)
{
    return gauge->samples ? gauge->samples->len : 0;
}

void gauge_add(struct gauge *gauge, double sample);

/* Takes the arrays. */
void usage_set_timeline(struct usage *usage, GArray *secs, GArray *bytes);

/* As a shell takes it. */
const char *program_command(const struct program *program);
