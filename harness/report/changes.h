/* changes.h - what moved between an old and a new measurement, and whether that is a regression. */
#pragma once
#include "report/results.h"

/* Overall, or on one trace. Members are named as their JSON keys. */
struct movement {
    const char *name;
    double util_old, util_new, kops_old, kops_new;
    double speed_ratio;           /* new over old: above 1 is faster */
    double speed_low, speed_high; /* its 99% interval */
    const char *speed;            /* "better", "worse" or "no clear difference"; NULL if untimed */
};

struct change {
    const char *old, *new; /* the allocators' names; `new` is NULL if it has vanished */
    const char *util_basis_old, *util_basis_new;
    double index_old, index_new;
    const char *util; /* "better", "worse", "the same" or "no clear difference"; NULL if there is no
                         like figure */
    struct movement overall;
    GPtrArray *traces;   /* of struct movement */
    GPtrArray *notes;    /* sentences on what else differs */
    GPtrArray *failures; /* sentences; there are none unless it regressed */
};

struct changes {
    int64_t schema;
    bool regressed;
    GPtrArray *allocators; /* of struct change */
    GPtrArray *failures;   /* of the traces themselves: vanished or changed */
    GPtrArray *added;      /* allocators that only the new side has */
};

struct rules {
    double threshold; /* a speed within this share of the old one is no clear difference */
    double slowdown;  /* for the gate: see below. 0 for a comparison */
};

/* The gate fails a loss of `brk` utilization on any one trace, and a time above `slowdown` times
 * the old. A comparison fails a loss of mean utilization, and a speed that is clearly worse. */
struct changes *changes_between_runs(const struct results *old, const struct results *new,
                                     struct rules rules);

/* The second allocator of a run against its first, from their paired rounds. */
struct changes *changes_within_run(const struct results *results, struct rules rules);

/* Whether the gate's speed rule objects. Speeds are taken relative to the yardstick. */
bool changes_is_too_slow(const struct results *old, const struct results *new, const char *name,
                         double slowdown);

void changes_free(struct changes *changes);
G_GNUC_UNUSED static void changes_cleanup(struct changes **changes) { changes_free(*changes); }
#define CHANGES_AUTO __attribute__((cleanup(changes_cleanup))) struct changes

/* Free it with g_free. */
char *changes_to_json(const struct changes *changes);
