#include "explain/losses.h"
#include "report/table.h"
#include "util/list.h"
#include "util/text.h"
#include <math.h>

#define F(...) FIELD(struct loss, __VA_ARGS__)
const struct schema loss_schema =
    SCHEMA(struct loss, F(trace, NAME), F(fault, NAME), F(util, REAL), F(kops, REAL),
           F(util_points, REAL), F(speed_points, REAL));
#undef F

/* How far a trace holds the mean back from the speed that earns all the points. */
static double speed_gap(const struct scoring *scoring, const struct row *row)
{
    if (scoring->mean == MEAN_GEOMETRIC)
        return log(scoring->kops_max / row->kops);
    double gap = 1 / row->kops - 1 / scoring->kops_max;
    return scoring->mean == MEAN_HARMONIC ? gap : gap * (double)row->ops;
}

static struct loss *loss_new(const struct results *results, const struct row *row, guint index)
{
    int64_t weight = ((const struct trace_source *)results->traces->pdata[index])->weight;
    struct loss *loss = schema_new(&loss_schema);
    loss->trace = row->name;
    loss->fault = row->fault ? fault_name(row->fault) : NULL;
    loss->util = row->util;
    loss->kops = row->kops;
    loss->index = index;
    loss->util_points = weight == WEIGHT_BOTH || weight == WEIGHT_UTIL
                            ? fmax(results->scoring.util_max - row->util, 0)
                            : 0;
    loss->speed_points = weight == WEIGHT_BOTH || weight == WEIGHT_SPEED
                             ? fmax(speed_gap(&results->scoring, row), 0)
                             : 0;
    return loss;
}

/* Turns each trace's gaps into its share of the points that are lost. */
static void share_out(const struct scoring *scoring, const struct perf_index *index,
                      const GPtrArray *losses)
{
    struct perf_index full = scoring_index(scoring, scoring->util_max, scoring->kops_max, 0);
    double util_gaps = 0, speed_gaps = 0;
    list_each (const struct loss, loss, losses) {
        util_gaps += loss->util_points;
        speed_gaps += loss->speed_points;
    }
    list_each (struct loss, loss, losses) {
        loss->util_points *= !index          ? NAN
                             : util_gaps > 0 ? (full.util - index->util) / util_gaps
                                             : 0;
        loss->speed_points *= !index           ? NAN
                              : speed_gaps > 0 ? (full.thru - index->thru) / speed_gaps
                                               : 0;
    }
}

static int worst_first(const void *a, const void *b)
{
    const struct loss *one = *(struct loss *const *)a, *other = *(struct loss *const *)b;
    double points = one->util_points + one->speed_points - other->util_points - other->speed_points;
    if (one->fault || other->fault)
        return !one->fault - !other->fault;
    if (islessgreater(points, 0))
        return points > 0 ? -1 : 1;
    return (one->util > other->util) - (one->util < other->util);
}

GPtrArray *losses_rank(const struct results *results)
{
    const struct entry *entry = results->allocators->pdata[0];
    GPtrArray *losses = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < entry->traces->len; i++)
        list_add(losses, loss_new(results, entry->traces->pdata[i], i));
    share_out(&results->scoring, entry->perf_index, losses);
    g_ptr_array_sort(losses, worst_first);
    return losses;
}

static const char *points_cell(double points)
{
    return isnan(points) ? "" : text_format("%.1f", points);
}

void losses_as_text(const GPtrArray *losses, GString *out)
{
    struct table *table =
        table_new("lrrrrrl", "trace", "util", "Kops", "points lost", "for util", "for speed", "");
    list_each (const struct loss, loss, losses)
        table_add(table, loss->trace, cell_percent(loss->util),
                  isnan(loss->kops) ? "" : cell_whole(loss->kops),
                  points_cell(loss->util_points + loss->speed_points),
                  points_cell(loss->util_points), points_cell(loss->speed_points),
                  loss->fault ? text_format("fault: %s", loss->fault) : "");
    table_as_text(table, out);
    g_string_append(out, "\nThe worst of these:\n");
}
