/* residence.h - a production allocator's resident memory against the live bytes, over time and by
 * thread. Members are named as their JSON keys; docs/workloads.md describes each. */
#pragma once
#include "supervise/replay.h"

enum { RESIDENCE_BANDS = 6 }; /* the threads that are told apart over time */

/* The most of each in one step of the clock, or of the requests if the trace has no times. */
struct moment {
    double secs;
    int64_t op, live_bytes, rss_bytes;
    int64_t band_bytes[RESIDENCE_BANDS]; /* the first threads' part of the live bytes */
};

/* A block is its thread's that allocated or last resized it. */
struct tenant {
    int64_t thread, requests;
    int64_t most_live_bytes;
    int64_t live_bytes, added_bytes; /* at the peak; what its turns had added to resident memory */
    double foreign_share;
    uint32_t number;
};

struct residence {
    int64_t schema;
    const char *allocator, *trace;
    int64_t bits, ops, startup_bytes;
    int64_t peak_rss_bytes, peak_op, peak_live_bytes, most_live_bytes;
    double peak_secs;
    int64_t end_bytes, end_live_bytes;
    GPtrArray *timeline; /* of struct moment */
    GPtrArray *threads;  /* of struct tenant, by what they added */
    char *summary;
    GPtrArray *ranking; /* of struct loss; the caller's to fill */
};

/* `levels` has the resident memory after each request of `replay`. */
struct residence *residence_new(struct subject subject, const struct replay *replay,
                                const uint64_t *levels);
void residence_free(struct residence *residence);

/* Free it with g_free. */
char *residence_to_json(const struct residence *residence);
