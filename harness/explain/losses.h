/* losses.h - which traces cost an allocator its points. Members are named as their JSON keys. */
#pragma once
#include "model/results.h"

/* The points are NAN where there is no index. Those of all traces add up to what the index lacks.
 */
struct loss {
    const char *trace, *fault;
    double util, kops;
    double util_points, speed_points;
    guint index; /* among the traces; not in the JSON */
};
extern const struct schema loss_schema;

/* Of the run's one allocator, the worst first: faults, then by points, then by utilization. */
GPtrArray *losses_rank(const struct results *results);

void losses_as_text(const GPtrArray *losses, GString *out);
