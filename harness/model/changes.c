#include "model/changes.h"
#include "model/judge.h"
#include "model/schema.h"
#include "model/score.h"
#include "model/shifts.h"
#include "util/list.h"
#include "util/text.h"
#include <math.h>

#define CONFIDENCE 0.99
/* Between runs, unchanged code moves by more than either run's rounds show, yardstick or not. */
#define DRIFT 1.15
#define WORK_ALLOWANCE 0.02
#define ROUNDING 1e-13 /* of a utilization that has been through JSON */

#define F(...) FIELD(struct movement, __VA_ARGS__)
static const struct schema movement_schema =
    SCHEMA(struct movement, F(name, NAME), F(util_old, REAL), F(util_new, REAL), F(kops_old, REAL),
           F(kops_new, REAL), F(work_old, INT), F(work_new, INT), F(copied_bytes_old, INT),
           F(copied_bytes_new, INT), F(speed_ratio, REAL), F(speed_low, REAL), F(speed_high, REAL),
           F(speed, ENUM, .words = verdict_words));
#undef F

#define F(...) FIELD(struct change, __VA_ARGS__)
static const struct schema change_schema =
    SCHEMA(struct change, F(old, NAME), F(new, NAME), F(util_basis_old, ENUM, .words = basis_words),
           F(util_basis_new, ENUM, .words = basis_words), F(index_old, REAL), F(index_new, REAL),
           F(util, ENUM, .words = verdict_words), F(overall, STRUCT, .schema = &movement_schema),
           F(notes, LINES), F(failures, LINES), F(traces, LIST, .schema = &movement_schema),
           F(figures, LIST, .schema = &shift_schema));
#undef F

#define F(...) FIELD(struct changes, __VA_ARGS__)
static const struct schema changes_schema =
    SCHEMA(struct changes, F(schema, INT), F(regressed, BOOL), F(failures, LINES), F(added, LINES),
           F(allocators, LIST, .schema = &change_schema));
#undef F

void changes_free(struct changes *changes) { schema_free(&changes_schema, changes); }

char *changes_to_json(const struct changes *changes)
{
    return schema_write(&changes_schema, changes, ".");
}

struct side {
    const struct results *results;
    const struct entry *entry;
};

/* Whether two allocators took turns in the rounds of one run. */
enum pairing { PAIRED, UNPAIRED };

static const struct trace_source *find_source(const struct results *results, const char *name)
{
    list_each (const struct trace_source, source, results->traces)
        if (g_str_equal(source->name, name))
            return source;
    return NULL;
}

static bool is_same_trace(const struct results *old, const struct results *new, const char *name)
{
    const struct trace_source *before = find_source(old, name), *after = find_source(new, name);
    return after && g_strcmp0(before->hash, after->hash) == 0 && before->weight == after->weight;
}

static bool have_same_traces(const struct results *old, const struct results *new)
{
    list_each (const struct trace_source, source, old->traces)
        if (!is_same_trace(old, new, source->name))
            return false;
    return old->traces->len == new->traces->len;
}

static struct estimate speed_ratio(struct side old, struct side new, enum pairing pairing)
{
    if (pairing == PAIRED)
        return score_paired(old.results, old.entry, new.entry, ALL_TRACES, CONFIDENCE);
    if (!have_same_traces(old.results, new.results) ||
        old.results->settings.touch != new.results->settings.touch ||
        old.results->scoring.mean != new.results->scoring.mean)
        return (struct estimate){NAN, NAN};
    if (!((const struct row *)old.entry->traces->pdata[0])->samples ||
        !((const struct row *)new.entry->traces->pdata[0])->samples)
        return (struct estimate){new.entry->kops / old.entry->kops, NAN};
    struct estimate before = score_relative(old.results, old.entry, CONFIDENCE);
    struct estimate after = score_relative(new.results, new.entry, CONFIDENCE);
    return (struct estimate){after.value / before.value,
                             DRIFT * exp(hypot(log(before.factor), log(after.factor)))};
}

bool changes_is_too_slow(const struct results *old, const struct results *new, const char *name,
                         double slowdown)
{
    struct side before = {old, results_find(old, name)}, after = {new, results_find(new, name)};
    return after.entry && 1 / speed_ratio(before, after, UNPAIRED).value > slowdown;
}

static void set_speed(struct movement *movement, struct estimate ratio, double threshold)
{
    movement->speed_ratio = ratio.value;
    movement->speed_low = ratio.value / ratio.factor;
    movement->speed_high = ratio.value * ratio.factor;
    if (movement->speed_high < 1 && 1 / ratio.value > 1 + threshold)
        movement->speed = VERDICT_WORSE;
    else if (movement->speed_low > 1 && ratio.value > 1 + threshold)
        movement->speed = VERDICT_BETTER;
    else if (!isnan(ratio.value))
        movement->speed = VERDICT_UNCLEAR;
}

static void judge_util(struct change *change, const struct movement *movement)
{
    if (movement->util_new < movement->util_old * (1 - ROUNDING))
        texts_add(change->failures,
                  text_format("%s lost %.2g points of utilization %s: %.3f%% became %.3f%%",
                              change->new, 100 * (movement->util_old - movement->util_new),
                              movement == &change->overall ? "overall"
                                                           : text_format("on %s", movement->name),
                              100 * movement->util_old, 100 * movement->util_new));
}

/* From two rows, or two entries. */
#define SET_WORK(movement, old, new)                                                               \
    ((movement)->work_old = (old)->work, (movement)->work_new = (new)->work,                       \
     (movement)->copied_bytes_old = (old)->copied_bytes,                                           \
     (movement)->copied_bytes_new = (new)->copied_bytes)

static bool have_like_work(const struct entry *old, const struct entry *new)
{
    return old->work_build && g_strcmp0(old->work_build, new->work_build) == 0;
}

static void judge_work(struct change *change, const struct entry *old, const struct entry *new,
                       bool is_gate)
{
    if (old->work < 0 || !new->valid || (new->work < 0 && !is_gate))
        return;
    if (new->work < 0 || !have_like_work(old, new)) {
        texts_add(
            change->notes,
            new->work < 0
                ? text_format("the work of %s is not compared: it could not be counted", new->name)
                : text_format("the work of %s is not compared, since the compiler or its flags "
                              "differ: %s, and now %s",
                              new->name, old->work_build, new->work_build));
        return;
    }
    SET_WORK(&change->overall, old, new);
    double growth = (double)new->work / (double)old->work - 1;
    if (is_gate && growth > WORK_ALLOWANCE)
        texts_add(change->failures,
                  text_format("%s does %.1f%% more work (the limit is %g%%): %s steps became %s",
                              new->name, 100 * growth, 100 * WORK_ALLOWANCE,
                              text_count((uint64_t)old->work), text_count((uint64_t) new->work)));
}

static void judge_faults(struct change *change, const struct entry *entry)
{
    const struct row *row = entry_first_fault(entry);
    if (row)
        texts_add(change->failures, text_format("%s has a fault on %s: %s", entry->name, row->name,
                                                fault_name(row->fault)));
}

/* Arenas go by the number of cores, so only a like machine can be held to a cold row's peak. */
static void judge_peak(struct change *change, struct side old, struct side new, const char *trace,
                       double threshold)
{
    const struct usage *was = entry_find(old.entry, trace)->usage;
    const struct usage *is = entry_find(new.entry, trace)->usage;
    if (!was || !is || !gauge_count(&was->gauges[PEAK_MEMORY]))
        return;
    const struct gauge *before = &was->gauges[PEAK_MEMORY], *after = &is->gauges[PEAK_MEMORY];
    struct estimate ratio =
        stats_ratio((double *)before->samples->data, gauge_count(before),
                    (double *)after->samples->data, gauge_count(after), CONFIDENCE);
    if (judge_ratio(PEAK_MEMORY, before->value, ratio, threshold).verdict != VERDICT_WORSE)
        return;
    const struct machine *then = &old.results->machine, *now = &new.results->machine;
    bool is_alike = then->cores == now->cores && g_strcmp0(then->huge_pages, now->huge_pages) == 0;
    texts_add(is_alike ? change->failures : change->notes,
              text_format("%s takes %.2f times the peak memory on %s%s", change->new, ratio.value,
                          trace,
                          is_alike ? "" : ", but this machine has other cores or huge pages"));
}

static void add_traces(struct change *change, struct side old, struct side new,
                       enum pairing pairing, struct rules rules)
{
    for (guint i = 0; i < old.entry->traces->len; i++) {
        const struct row *before = old.entry->traces->pdata[i];
        if (!is_same_trace(old.results, new.results, before->name))
            continue;
        const struct row *after = entry_find(new.entry, before->name);
        struct movement *movement = schema_new(&movement_schema);
        movement->name = before->name;
        movement->util_old = before->util;
        movement->util_new = after->method == before->method ? after->util : NAN;
        movement->kops_old = before->kops;
        movement->kops_new = after->kops;
        if (have_like_work(old.entry, new.entry))
            SET_WORK(movement, before, after);
        if (pairing == PAIRED)
            set_speed(movement, score_paired(old.results, old.entry, new.entry, (int)i, CONFIDENCE),
                      rules.threshold);
        if (rules.kind == RULES_GATE && !entry_is_resident(old.entry))
            judge_util(change, movement);
        if (rules.kind == RULES_GATE)
            judge_peak(change, old, new, before->name, rules.threshold);
        list_add(change->traces, movement);
    }
}

static bool intervals_meet(const GArray *a, const GArray *b)
{
    return a && b && g_array_index(a, double, 0) <= g_array_index(b, double, 1) &&
           g_array_index(b, double, 0) <= g_array_index(a, double, 1);
}

static bool have_same_methods(const struct entry *old, const struct entry *new)
{
    list_each (const struct row, row, old->traces)
        if (entry_find(new, row->name)->method != row->method)
            return false;
    return true;
}

/* Resident memory varies from run to run, and is not the same measure as a heap's size. */
static enum verdict compare_util(const struct entry *old, const struct entry *new, double threshold)
{
    double ratio = new->util / old->util;
    if (isnan(ratio) || old->util_basis != new->util_basis || !have_same_methods(old, new))
        return VERDICT_NONE;
    if (entry_is_resident(old) &&
        (fabs(ratio - 1) <= threshold || intervals_meet(old->util_ci, new->util_ci)))
        return VERDICT_UNCLEAR;
    return fabs(ratio - 1) <= ROUNDING ? VERDICT_SAME : ratio > 1 ? VERDICT_BETTER : VERDICT_WORSE;
}

static void note_differences(struct change *change, const struct entry *old,
                             const struct entry *new)
{
    const struct row *row = entry_first_fault(old);
    if (row && new->valid)
        texts_add(change->notes,
                  text_format("fixed: %s has a fault on %s (%s), and %s has none", old->name,
                              row->name, fault_name(row->fault), new->name));
    if (old->settings && new->settings &&
        strcmp(entry_settings_text(old), entry_settings_text(new)) != 0)
        texts_add(change->notes,
                  text_format("settings of %s: %s -> %s", new->name,
                              old->settings->len ? entry_settings_text(old) : "none",
                              new->settings->len ? entry_settings_text(new) : "none"));
}

static void judge_replay(struct change *change, struct side old, struct side new,
                         enum pairing pairing, struct rules rules)
{
    struct movement *overall = &change->overall;
    bool is_gate = rules.kind == RULES_GATE, is_resident = entry_is_resident(old.entry);
    change->util_basis_new = new.entry->util_basis;
    change->index_new = new.entry->perf_index ? new.entry->perf_index->total : NAN;
    overall->util_new = new.entry->util;
    overall->kops_new = new.entry->kops;
    set_speed(overall, speed_ratio(old, new, pairing), rules.threshold);
    judge_faults(change, new.entry);

    if (have_same_traces(old.results, new.results)) {
        change->util = compare_util(old.entry, new.entry, rules.threshold);
        judge_work(change, old.entry, new.entry, is_gate);
    }
    if (change->util == VERDICT_WORSE && !(is_gate && is_resident))
        judge_util(change, overall);
    add_traces(change, old, new, pairing, rules);
    if (is_gate ? 1 / overall->speed_ratio > rules.slowdown : overall->speed == VERDICT_WORSE)
        texts_add(change->failures,
                  text_format("%s takes %.2f times as long%s", change->new,
                              1 / overall->speed_ratio,
                              is_gate ? text_format(" (the limit is %g)", rules.slowdown) : ""));
}

static void add_change(struct changes *changes, struct side old, struct side new,
                       enum pairing pairing, struct rules rules)
{
    struct change *change = schema_new(&change_schema);
    change->failures = texts_new();
    change->notes = texts_new();
    change->old = old.entry->name;
    change->util_basis_old = old.entry->util_basis;
    change->index_old = old.entry->perf_index ? old.entry->perf_index->total : NAN;
    change->overall.name = "overall";
    change->overall.util_old = old.entry->util;
    change->overall.kops_old = old.entry->kops;
    if (new.entry) {
        change->new = new.entry->name;
        note_differences(change, old.entry, new.entry);
        if (old.results->program)
            shifts_judge(change, old.results, new.results, rules);
        else
            judge_replay(change, old, new, pairing, rules);
    } else {
        texts_add(change->failures, text_format("the allocator %s has vanished", change->old));
    }
    changes->regressed |= change->failures->len > 0;
    list_add(changes->allocators, change);
}

static struct changes *changes_new(void)
{
    struct changes *changes = schema_new(&changes_schema);
    changes->schema = RESULTS_SCHEMA;
    changes->failures = texts_new();
    changes->added = texts_new();
    return changes;
}

struct changes *changes_within_run(const struct results *results, struct rules rules)
{
    struct changes *changes = changes_new();
    add_change(changes, (struct side){results, results->allocators->pdata[0]},
               (struct side){results, results->allocators->pdata[1]}, PAIRED, rules);
    return changes;
}

bool changes_can_hold(const struct entry *entry)
{
    return !entry->usage || (entry->valid && !entry->usage->dropped);
}

struct changes *changes_between_runs(const struct results *old, const struct results *new,
                                     struct rules rules)
{
    struct changes *changes = changes_new();
    list_each (const struct trace_source, source, old->traces)
        if (!is_same_trace(old, new, source->name))
            texts_add(changes->failures,
                      text_format("the trace %s has %s", source->name,
                                  find_source(new, source->name) ? "changed" : "vanished"));
    changes->regressed = changes->failures->len > 0;
    /* One allocator in each is a pair, whatever the names. */
    bool is_pair = old->allocators->len == 1 && new->allocators->len == 1;
    list_each (const struct entry, entry, old->allocators)
        if (is_pair || changes_can_hold(entry) || results_find(new, entry->name))
            add_change(changes, (struct side){old, entry},
                       (struct side){new, is_pair ? new->allocators->pdata[0]
                                                  : results_find(new, entry->name)},
                       UNPAIRED, rules);
    list_each (const struct entry, entry, new->allocators)
        if (!is_pair && !results_find(old, entry->name))
            texts_add(changes->added, entry->name);
    return changes;
}
