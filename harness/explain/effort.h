/* effort.h - where an allocator's steps go on one trace. Members are named as their JSON keys. */
#pragma once
#include "supervise/subject.h"

/* One function. */
struct hotspot {
    const char *function;
    const char *source; /* its busiest line */
    int64_t steps;
    const char *request; /* the kind in which that line runs most ... */
    double turns;        /* ... and how often for each; NULL and NAN if that is not known */
};

struct effort {
    int64_t steps, copied_bytes;
    const char *copy_function, *copy_source; /* where most is copied; or NULL */
    GPtrArray *functions;                    /* of struct hotspot, the most steps first */
};
extern const struct schema effort_schema;

/* NULL if the allocator has no source, or cannot be counted. */
struct effort *effort_new(struct subject subject);

void effort_as_text(const struct effort *effort, int64_t requests, GString *out);
