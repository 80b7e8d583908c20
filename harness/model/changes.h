/* changes.h - what moved between an old and a new measurement, and whether that is a regression. */
#pragma once
#include "model/results.h"

/* Overall, or on one trace. Members are named as their JSON keys. */
struct movement {
    const char *name;
    double util_old, util_new, kops_old, kops_new;
    int64_t work_old, work_new, copied_bytes_old, copied_bytes_new;
    double speed_ratio;           /* new over old: above 1 is faster */
    double speed_low, speed_high; /* its 99% interval */
    enum verdict speed;           /* none if it was not timed */
};

/* One quantity of a real program. */
struct shift {
    const char *name; /* the quantity's key */
    double old, new;
    struct difference difference;
};

struct change {
    const char *old, *new; /* the allocators' names; `new` is NULL if it has vanished */
    enum basis util_basis_old, util_basis_new;
    double index_old, index_new;
    enum verdict util; /* none without two figures of one basis */
    struct movement overall;
    GPtrArray *traces;   /* of struct movement */
    GPtrArray *figures;  /* of struct shift, in the order of enum quantity; or empty */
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
    enum {
        RULES_COMPARE, /* fail a loss of mean utilization, and a speed that is clearly worse */
        RULES_GATE, /* fail a loss of `brk` utilization on any one trace, more work, and a collapse
                       in speed */
    } kind;
    double threshold; /* a figure that varies is no different within this share of the old one */
    double slowdown;  /* the gate's collapse: a time above so many times the old */
};

/* Allocators are matched by name, and their speeds compared through the yardstick. Either both
 * results are of a program, or neither is. */
struct changes *changes_between_runs(const struct results *old, const struct results *new,
                                     struct rules rules);

/* Whether a later run is held to this row. Of a program's, one that failed or was dropped is not.
 */
bool changes_can_hold(const struct entry *entry);

/* The second allocator of a run against its first, from their paired rounds. */
struct changes *changes_within_run(const struct results *results, struct rules rules);

/* Whether the gate's speed rule objects. Speeds are taken relative to the yardstick. */
bool changes_is_too_slow(const struct results *old, const struct results *new, const char *name,
                         double slowdown);

void changes_free(struct changes *changes);
typedef struct changes Changes;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Changes, changes_free)

/* Free it with g_free. */
char *changes_to_json(const struct changes *changes);
