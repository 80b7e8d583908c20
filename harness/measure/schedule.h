/* schedule.h - how long to time, as plain decisions. docs/method.md explains them. */
#pragma once
#include <stdbool.h>

struct timing {
    enum { TIME_NOTHING, TIME_UNTIL_PRECISE, TIME_WHOLE_BUDGET } extent;
    enum { FOR_FIGURES, FOR_GRADES } purpose; /* a grade needs only its index to be certain */
    double budget_secs;                       /* for each allocator; NAN if nothing is timed */
    bool touches;                             /* passes write the payloads */
    bool has_latency, counts_work;
};

/* Where one allocator stands after some rounds. */
struct standing {
    unsigned rounds, rivals; /* it is not its own rival */
    double spent_secs;
    bool has_valid_trace, is_valid;
    double interval_factor; /* of its Kops; NAN before the second round */
    double doubt_points;    /* of its index */
    double times_top_speed; /* its Kops over that which earns all the points */
};

enum wish {
    WISH_MORE,
    WISH_FOLLOW, /* it goes on only if another does, so that their rounds pair up */
    WISH_STOP,
};

enum wish schedule_wish(const struct timing *timing, const struct standing *standing);

/* Whether a little more or less speed would change what this timing is for. */
bool schedule_needs_precision(const struct timing *timing, double times_top_speed);

/* What an allocator gets on each trace of a round. */
enum { SCHEDULE_MAX_TURNS = 3 };
struct share {
    unsigned turns, passes; /* the passes of one turn */
};

/* `round_ns` is its time for one pass over every trace. */
struct share schedule_share(const struct timing *timing, double round_ns, unsigned rivals);

/* The allocator that has this place in the order, which rotates with both round and trace. */
unsigned schedule_order(unsigned place, unsigned round, unsigned trace, unsigned allocators);

/* How long a run may wait, in all, for a core that nothing else is slowing down. */
double schedule_patience_secs(const struct timing *timing, unsigned allocators);

/* Whether that comes out of the budget, so that a default run is no longer on a shared core. */
bool schedule_counts_waiting(const struct timing *timing);
