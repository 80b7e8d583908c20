#include "explain/topic.h"
#include "cause/cause.h"
#include "explain/losses.h"
#include "measure/run.h"
#include "report/views.h"
#include "util/error.h"
#include "util/list.h"
#include "util/text.h"
#include <math.h>

void topic_clear(struct topic *topic)
{
    g_clear_pointer(&topic->ranking, g_ptr_array_unref);
    g_clear_pointer(&topic->survey, survey_free);
    g_clear_pointer(&topic->filled, fault_free);
    g_clear_pointer(&topic->prefix, trace_free);
    g_clear_pointer(&topic->shortage, g_free);
}

/* A plain run may find that a bare file works at 32 bit. */
static struct run *check(struct inputs *inputs, const struct choices *choices, GError **error)
{
    struct timing timing = choices_timing(choices);
    const struct plugin *plugin = inputs->plugins->pdata[0];
    if (inputs->traces.list->len == 1 || plugin->interface->basis != BASIS_BRK)
        timing.extent = TIME_NOTHING; /* speed matters only to an index */
    g_autoptr(Run) run = run_check(inputs, check_options_of(&inputs->terms), &timing);
    return choices->bits || run_retry_at_32(run, inputs, error) ? g_steal_pointer(&run) : NULL;
}

static char *describe_shortage(const struct cell *cell)
{
    const struct trace *trace = cell->subject.trace;
    uint32_t op = cell->pool.short_op;
    if (!cell->pool.bytes)
        return NULL;
    if (op >= trace->op_count)
        return g_strdup("With 16 bytes less, mm_init_pool fails.");
    return g_strdup_printf("With 16 bytes less, request %s fails: a %s of %s, at line %s.",
                           text_count(op), op_name(trace->ops[op].kind),
                           text_counted(trace->ops[op].size, "byte"),
                           text_count(trace_line(trace, op)));
}

static bool take_cell(struct topic *topic, const struct cell *cell, struct entry *entry,
                      GString *faults)
{
    struct fault *fault = cell->row->fault;
    topic->subject = cell->subject;
    if (fault && cell->replay.heap_was_full && fault->op > 0) {
        topic->subject.trace = topic->prefix =
            trace_prefix(cell->subject.trace, (uint32_t)fault->op);
        topic->filled = schema_copy(&fault_schema, fault);
    }
    topic->shortage = fault ? NULL : describe_shortage(cell);
    if (!fault && !cell->subject.plugin->interface->has_simulated_heap)
        return true;
    if (!fault || (topic->prefix && topic->prefix->peak_bytes))
        topic->survey = replay_survey(topic->subject);
    if (fault && !topic->survey)
        cause_add(cell->subject, fault);
    if (!topic->survey || entry->fault_at_64)
        view_faults(entry, faults);
    if (!fault && !topic->survey)
        note("the allocator is valid, but its mm_walk fails; mend or remove that");
    return topic->survey;
}

bool topic_find(struct topic *topic, struct inputs *inputs, const struct choices *choices,
                GString *faults, GError **error)
{
    bool is_single = inputs->traces.list->len == 1;
    *topic = (struct topic){.subject = inputs_subject(inputs, 0, 0), .ranking = g_ptr_array_new()};
    if (is_single && !topic->subject.plugin->interface->has_simulated_heap)
        return true;
    topic->survey =
        is_single && !subject_has_pool(topic->subject) ? replay_survey(topic->subject) : NULL;
    if (topic->survey && topic->survey->heap_bytes > topic->survey->first_heap_bytes)
        return true;
    g_clear_pointer(&topic->survey, survey_free);
    g_autoptr(Run) run = check(inputs, choices, error);
    if (!run)
        return false;
    g_autoptr(Results) results = run_finish(run);
    struct entry *entry = results->allocators->pdata[0];
    if (entry->fixed_heap_bytes > 0 && entry->valid && isnan(entry->util))
        return fail(error,
                    "%s takes all its heap in mm_init, so it has no utilization to explain; give "
                    "it mm_init_pool instead: see pools.md",
                    entry->name);
    guint worst = 0;
    if (!is_single) {
        g_ptr_array_unref(topic->ranking);
        topic->ranking = losses_rank(results);
        worst = ((const struct loss *)topic->ranking->pdata[0])->index;
    }
    return take_cell(topic, run_cell(run, 0, worst), entry, faults);
}
