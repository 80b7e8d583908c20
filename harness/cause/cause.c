#include "cause/cause.h"
#include "cause/blame.h"
#include "cause/inquest.h"
#include "cause/story.h"
#include "cause/trail.h"
#include "cause/warnings.h"
#include "plugin/build.h"

#include "util/files.h"
#include "util/list.h"

enum { CHECKED_REQUESTS = 2000, HARM_REQUESTS = 30000 };

static const struct time_limits limits = {.pass_secs = 3, .request_secs = 0.1};

void inquiry_clear(struct inquiry *inquiry)
{
    g_clear_pointer(&inquiry->source, source_free);
    g_clear_pointer(&inquiry->seen, observation_free);
    g_clear_pointer(&inquiry->observed, plugin_free);
}

/* The observed build runs differently if the fault came of optimizing. Damage to a payload is
 * noticed later than a watch places it. */
static bool is_same_fault(const struct fault *fault, const struct observation *seen)
{
    if (!seen->fault || !seen->count)
        return false;
    if (seen->is_cut_short && fault->kind != FAULT_HANG)
        return false;
    return fault->kind == FAULT_CORRUPT || fault->op == seen->fault->op;
}

/* Some faults come only from the allocator's own checker. */
static struct observation *observe_fault(struct subject observed, const struct fault *fault)
{
    struct check_options options = {.limits = limits};
    uint32_t reads_from = (uint32_t)MAX(fault->op - INQUEST_REQUESTS, 0);
    struct observation *seen = observation_make(observed, &options, reads_from);
    if (is_same_fault(fault, seen) || observed.plugin->checker == CHECKER_NONE ||
        fault->op > CHECKED_REQUESTS)
        return seen;
    observation_free(seen);
    options.checker_every = 1;
    return observation_make(observed, &options, reads_from);
}

/* The request after which the allocator's own checker first objects, if that is before the fault.
 */
static struct fault *ask_checker(struct subject subject, const struct fault *fault)
{
    if (subject.plugin->checker == CHECKER_NONE || fault->op > CHECKED_REQUESTS)
        return NULL;
    struct check_options options = {.limits = limits, .checker_every = 1, .omits_backtraces = true};
    g_auto(Replay) replay = replay_check(subject, &options);
    bool is_earlier = replay.fault && replay.fault->op > 0 && replay.fault->op < fault->op;
    return is_earlier ? g_steal_pointer(&replay.fault) : NULL;
}

static const char *follow_checker(struct dossier *dossier, struct inquiry *inquiry, uint32_t op)
{
    for (uint32_t i = 0; i < dossier->seen->count; i++)
        if (dossier->seen->accesses[i].op == op) {
            uint32_t store = blame_last_store(dossier, dossier_span(dossier, i), true);
            dossier_name_access(dossier, store, "it is the last store of that request");
            dossier_name_caller(dossier, store);
            break;
        }
    inquiry->first_bad_op = op;
    return text_format("The allocator's own %s first objects after %s.",
                       inquiry->observed->checker_name, dossier_request(dossier, op));
}

static const char *examine(struct dossier *dossier, struct inquiry *inquiry, struct subject subject)
{
    g_auto(Image) image = image_new(inquiry->seen, subject.trace);
    struct clue clue = inquest_find(&image, &inquiry->layout, inquiry->source);
    dossier->image = &image;
    uint32_t last_op = inquiry->seen->accesses[inquiry->seen->count - 1].op,
             op = clue.kind ? inquiry->seen->accesses[clue.moment].op : last_op;
    const char *cause = NULL;
    if (dossier->fault->kind == FAULT_REALLOC_DATA &&
        (!clue.has_misled || (op == last_op && clue.kind >= CLUE_IN_PAYLOAD)))
        cause = trail_of_realloc(dossier);
    if (!cause && clue.kind && (clue.has_misled || dossier->fault->kind != FAULT_NULL)) {
        inquiry->first_bad_op = op;
        blame_clue(dossier, &clue);
        cause = story_of_cause(dossier, &clue);
    }
    g_autoptr(Fault) objection = cause ? NULL : ask_checker(subject, dossier->fault);
    if (objection)
        cause = follow_checker(dossier, inquiry, (uint32_t)objection->op);
    const char *warning = cause ? NULL : warnings_blame(dossier, WARNINGS_GRAVE);
    if (!cause && dossier->fault->kind != FAULT_NULL)
        cause = trail_of_reads(dossier);
    cause = warning ? warning : cause;
    dossier->image = NULL;
    return cause;
}

/* For an observed build that does not fail. What a stray store hits depends on the build, but the
 * store is a bug in any; and only a timed pass, which has no command for gdb, may trip over what
 * was not reset. */
static const char *examine_harm(struct dossier *dossier, const struct trace *trace)
{
    g_auto(Image) image = image_new(dossier->seen, trace);
    struct clue clue = dossier->fault->debug
                           ? inquest_find_harm(dossier->seen)
                           : inquest_find(&image, dossier->layout, dossier->source);
    if (clue.kind != CLUE_OVERRUN && clue.kind != CLUE_OUTSIDE && clue.kind != CLUE_NOT_RESET)
        return NULL;
    struct dossier whole = *dossier;
    whole.image = &image;
    blame_clue(&whole, &clue);
    return story_of_cause(&whole, &clue);
}

/* A damaged heap gives way at another place in another build. */
static const char *examine_other_fault(struct dossier *dossier, struct inquiry *inquiry,
                                       struct subject observed)
{
    const char *cause = warnings_blame(dossier, WARNINGS_GRAVE);
    if (cause)
        return cause;
    struct dossier other = *dossier;
    other.fault = inquiry->seen->fault;
    cause = examine(&other, inquiry, observed);
    while (other.fault->suspects->len)
        list_add(dossier->fault->suspects, g_ptr_array_steal_index(other.fault->suspects, 0));
    return cause
               ? text_format("Built with -O0 it fails in %s instead, probably of the same bug.\n%s",
                             other.fault->op < 0 ? "mm_init"
                                                 : text_format("request %d", (int)other.fault->op),
                             cause)
               : NULL;
}

static bool has_cause_to_find(const struct fault *fault)
{
    return fault->kind != FAULT_BUILD && fault->kind != FAULT_TIMEOUT &&
           fault->kind != FAULT_FOREIGN_MEMORY;
}

struct inquiry cause_find(struct subject subject, struct fault *fault)
{
    TEXT_SCOPE;
    struct inquiry inquiry = {.first_bad_op = (uint32_t)fault->op};
    g_autofree char *warnings = NULL;
    if (subject.plugin->origin != ORIGIN_SOURCE || !has_cause_to_find(fault) ||
        !(inquiry.observed = plugin_rebuild(subject.plugin, FOR_OBSERVING, &warnings, NULL)))
        return inquiry;
    subject.pool_bytes = (uint64_t)MAX(fault->pool_bytes, 0);
    struct subject observed = subject;
    observed.plugin = inquiry.observed;
    inquiry.seen = observe_fault(observed, fault);
    g_autoptr(GArray) named = g_array_new(FALSE, FALSE, sizeof(struct place));
    struct dossier dossier = {.seen = inquiry.seen,
                              .layout = &inquiry.layout,
                              .fault = fault,
                              .named = named,
                              .file = path_base(subject.plugin->source),
                              .warnings = warnings ? warnings : ""};
    const char *cause = NULL;
    bool is_same = is_same_fault(fault, inquiry.seen);
    if (inquiry.seen->count && (is_same || !inquiry.seen->is_cut_short)) {
        inquiry.layout = layout_learn(observed, limits);
        dossier.source = inquiry.source = source_new(inquiry.observed, inquiry.seen);
        cause = is_same               ? examine(&dossier, &inquiry, subject)
                : inquiry.seen->fault ? examine_other_fault(&dossier, &inquiry, observed)
                                      : examine_harm(&dossier, subject.trace);
    }
    if (!is_same) {
        g_clear_pointer(&inquiry.source, source_free);
        g_clear_pointer(&inquiry.seen, observation_free);
    }
    fault->cause = g_strdup(cause ? cause : warnings_blame(&dossier, WARNINGS_ALL));
    return inquiry;
}

void cause_add(struct subject subject, struct fault *fault)
{
    struct inquiry inquiry = cause_find(subject, fault);
    inquiry_clear(&inquiry);
}

void cause_find_first(const struct plugin *plugin, const GPtrArray *traces,
                      const struct terms *terms, struct entry *entry)
{
    for (guint i = 0; i < traces->len; i++) {
        const struct trace *trace = traces->pdata[i];
        struct fault *fault = ((struct row *)entry->traces->pdata[i])->fault;
        if (!fault || trace->is_hidden)
            continue;
        cause_add(subject_of(plugin, trace, terms), fault);
        return;
    }
}

static char *describe_harm(struct subject subject, const struct observation *seen,
                           const struct clue *clue)
{
    g_auto(Image) image = image_new(seen, subject.trace);
    g_autoptr(Source) source = source_new(subject.plugin, seen);
    struct dossier dossier = {.seen = seen, .image = &image, .source = source};
    return g_strdup_printf("On %s, in %s:\n%s", subject.trace->name,
                           dossier_request(&dossier, seen->accesses[clue->moment].op),
                           story_of_clue(&dossier, clue));
}

static int shortest_first(const void *a, const void *b)
{
    uint32_t x = (*(struct trace *const *)a)->op_count, y = (*(struct trace *const *)b)->op_count;
    return (x > y) - (x < y);
}

char *cause_find_harm(const struct plugin *plugin, const GPtrArray *traces,
                      const struct terms *terms)
{
    TEXT_SCOPE;
    g_autoptr(Plugin) observed =
        plugin->origin == ORIGIN_SOURCE ? plugin_rebuild(plugin, FOR_OBSERVING, NULL, NULL) : NULL;
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, (GPtrArray *)traces, NULL, NULL);
    g_ptr_array_sort(sorted, shortest_first);
    for (guint i = 0, made = 0; observed && i < sorted->len && made < HARM_REQUESTS; i++) {
        made += ((const struct trace *)sorted->pdata[i])->op_count;
        struct subject subject = subject_of(observed, sorted->pdata[i], terms);
        g_autoptr(Observation) seen = observation_make(
            subject, &(struct check_options){.limits = {0.2, 0.1}}, OBSERVE_HARM_ALONE);
        struct clue clue = inquest_find_harm(seen);
        if (clue.kind && !seen->fault)
            return describe_harm(subject, seen, &clue);
    }
    return NULL;
}
