#include "grade/class.h"

#include "cause/cause.h"
#include "grade/hidden.h"
#include "grade/pick.h"
#include "measure/run.h"
#include "model/score.h"
#include "plugin/compile.h"
#include "plugin/layout.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include "util/parallel.h"
#include "util/progress.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

/* Enough to keep every core busy, and little to lose to an interruption. */
static guint batch_size(void) { return 4 * (guint)parallel_cores(); }

bool class_set_terms(struct class *class, const char *lab_folder, const struct choices *choices,
                     GError **error)
{
    struct inputs *inputs = &class->inputs;
    inputs_init(inputs);
    class->timing = choices_timing(choices);
    class->timing.purpose = FOR_GRADES;
    if (!lab_folder && choices->course)
        lab_folder = path_folder(choices->course);
    if (lab_folder && !lab_read(layout_home_of_folder(lab_folder), choices_lab_options(choices),
                                &class->lab, error))
        return false;
    if (lab_folder && !class->lab.folder)
        return fail(error,
                    "%s is no lab folder: it needs the course's config.h, its driver or a "
                    "course.ini; check --lab",
                    lab_folder);
    class->bits = lab_folder ? class->lab.bits : choices->bits ? choices->bits : 64;
    g_autoptr(GPtrArray) labs = g_ptr_array_new();
    list_add(labs, lab_folder ? &class->lab : NULL);
    if (!lab_require_word_size(class->bits, error) || !inputs_settle(inputs, labs, choices, error))
        return false;
    if (inputs->traces.absent_hidden)
        return fail(error, "%s: the hidden trace %s is not among the lab's; check its name",
                    class->lab.course, text_name(inputs->traces.absent_hidden));
    const struct scoring *scoring = &inputs->terms.edition.scoring;
    inputs->terms.course = NULL; /* a student's copy has one of its own */
    if (scoring->withheld)
        note("there is no index: %s", scoring->withheld);
    return !scoring_lacks_reference(scoring) || scoring->withheld || choices->check_only ||
           fail(error,
                "the scoring %s needs the course's reference throughput; pass --reference-kops",
                scoring->name);
}

/* The results of a run with no allocators say it all, but for the moment and the machine. */
static const char *describe_terms(const struct class *class)
{
    g_autoptr(Results) terms = run_describe(&class->inputs, &class->timing);
    terms->date = terms->suite = NULL;
    terms->machine = (struct machine){0};
    const char *limits = "";
    for (guint i = 0; i < terms->traces->len; i++) {
        ((struct trace_source *)terms->traces->pdata[i])->path = NULL;
        limits = text_format(
            "%s %" PRIu64, limits,
            terms_heap_limit(&class->inputs.terms, class->inputs.traces.list->pdata[i]));
    }
    return text_format("%s%s %d %d", text_take(results_to_json(terms, ".")), limits, class->bits,
                       class->trust == TRUST_CONFINED);
}

static bool add_plugin(struct class *class, const struct submission *submission, GError **error)
{
    const char *source = submission_stage(submission, error),
               *copy = path_join(submission->folder, "source", "mm.c");
    if (!source || !store_begin(submission, error))
        return false;
    struct plugin *plugin = plugin_from_source(submission->name, copy, &class->lab, class->bits);
    plugin->source = text_intern(source);
    plugin->trust = class->trust;
    if (submission->problem)
        plugin_refuse(plugin, submission->problem);
    list_add(class->inputs.plugins, plugin);
    return true;
}

/* A neighbour on the other core may have caused a timeout. Where nothing else is wrong, the trace
 * is tried alone, and if it passes, all is measured again. */
static struct entry *retry_timeout(const struct class *class, guint index, struct entry *entry)
{
    guint first = 0;
    list_each (const struct row, row, entry->traces)
        if (row->fault && row->fault->kind != FAULT_TIMEOUT)
            return entry;
    if (!g_ptr_array_find(entry->traces, entry_first_fault(entry), &first))
        return entry;
    note("%s timed out; trying it again, alone", entry->name);
    struct check_options options = check_options_of(&class->inputs.terms);
    g_auto(Replay) again = replay_check(inputs_subject(&class->inputs, index, first), &options);
    if (again.fault)
        return entry;
    entry_free(entry);
    return run_alone(&class->inputs, index, &class->timing);
}

static bool is_settled(const struct results *results, const struct entry *entry)
{
    return score_doubt(results, entry) <= GRADE_DOUBT_POINTS;
}

static struct entry *retry_doubt(const struct class *class, guint index,
                                 const struct results *results, struct entry *entry)
{
    if (is_settled(results, entry))
        return entry;
    note("%s's grade is uncertain by %.1f points; measuring it again", entry->name,
         score_doubt(results, entry));
    entry_free(entry);
    return run_alone(&class->inputs, index, &class->timing);
}

static bool keep_grade(struct class *class, struct submission *submission, bool has_run,
                       GError **error)
{
    struct results *results = submission->results;
    struct entry *entry = results->allocators->pdata[0];
    entry->handin = schema_copy(&handin_schema, submission->handin);
    g_clear_pointer(&submission->files, g_ptr_array_unref);
    if (is_settled(results, entry)) {
        g_autoptr(Results) redacted =
            hidden_is_in(results) ? hidden_redact(results, has_run) : NULL;
        class->graded++;
        return store_finish(submission, redacted ? redacted : results, class->forms, error);
    }
    class->unsettled++;
    g_clear_pointer(&entry->perf_index, g_free);
    entry->kops = entry->points = NAN;
    texts_add(entry->handin->notes, "no grade yet: its timing was too uncertain");
    store_withdraw(submission);
    return true;
}

struct batch {
    const struct inputs *inputs;
    const GPtrArray *submissions;
};

static void find_cause(size_t index, void *context)
{
    const struct batch *batch = context;
    const struct submission *submission = batch->submissions->pdata[index];
    cause_find_first(batch->inputs->plugins->pdata[index], batch->inputs->traces.list,
                     &batch->inputs->terms, submission->results->allocators->pdata[0]);
}

static bool grade_batch(struct class *class, GPtrArray *batch, GError **error)
{
    TEXT_SCOPE;
    struct inputs *inputs = &class->inputs;
    if (!batch->len || !inputs_build(inputs, error))
        return !batch->len;
    for (guint i = 0; i < batch->len; i++) {
        struct plugin *plugin = inputs->plugins->pdata[i];
        if (plugin->build_error)
            plugin_refuse(plugin, submission_hide_private(batch->pdata[i], plugin->build_error));
    }
    g_autoptr(Run) run = run_check(inputs, check_options_of(&inputs->terms), &class->timing);
    g_autoptr(Results) all = run_finish(run);
    for (guint i = 0; i < batch->len; i++) {
        struct submission *submission = batch->pdata[i];
        struct entry *entry = retry_timeout(class, i, g_ptr_array_steal_index(all->allocators, 0));
        submission->results = run_describe(inputs, &class->timing);
        submission->results->machine = all->machine;
        list_add(submission->results->allocators, retry_doubt(class, i, all, entry));
    }
    parallel_for(batch->len, find_cause, &(struct batch){inputs, batch});
    for (guint i = 0; i < batch->len; i++) {
        struct submission *submission = batch->pdata[i];
        const struct plugin *plugin = inputs->plugins->pdata[i];
        if (!keep_grade(class, submission, plugin->library, error))
            return false;
    }
    g_ptr_array_set_size(inputs->plugins, 0);
    g_ptr_array_set_size(batch, 0);
    return true;
}

/* The teacher has to know who builds on a header that may be a solution's. */
static void note_private_headers(const struct submission *submission, GHashTable *noted)
{
    list_each (const struct source_file, file, submission->files)
        if (file->is_private && !g_str_has_suffix(file->name, ".c") &&
            !compile_is_drivers(file->name) && g_hash_table_add(noted, (void *)file->name))
            note("%s includes the lab's %s; if students must not use that, move it out of the lab "
                 "folder",
                 submission->name, file->name);
}

/* Before any work, so that a refusal costs nothing. */
static bool check_output(const struct class *class, const GPtrArray *submissions, GError **error)
{
    g_autoptr(GHashTable) noted = g_hash_table_new(g_str_hash, g_str_equal);
    list_each (struct submission, submission, submissions) {
        TEXT_SCOPE;
        submission_read(submission, &class->lab, "");
        note_private_headers(submission, noted);
        bool is_clear = store_check(submission, error);
        g_clear_pointer(&submission->files, g_ptr_array_unref);
        if (!is_clear)
            return false;
    }
    return true;
}

static bool grade_all(struct class *class, const GPtrArray *submissions, int locks, GError **error)
{
    const char *terms = describe_terms(class);
    g_autoptr(GPtrArray) batch = g_ptr_array_new();
    list_each (struct submission, submission, submissions) {
        TEXT_SCOPE;
        store_lock(locks, submission);
        submission_read(submission, &class->lab, terms);
        g_autoptr(Results) shown = store_recall(submission);
        if (shown) {
            class->unchanged++;
            g_clear_pointer(&submission->files, g_ptr_array_unref);
            if (!store_add_forms(submission, shown, class->forms, error))
                return false;
        } else {
            progress_set_prefix(
                text_format("%u of %u done; ", class->graded + class->unchanged, submissions->len));
            list_add(batch, submission);
            if (!add_plugin(class, submission, error) ||
                (batch->len == batch_size() && !grade_batch(class, batch, error)))
                return false;
        }
        if (!batch->len)
            store_unlock_all(locks);
    }
    return grade_batch(class, batch, error);
}

struct picking {
    const GPtrArray *submissions;
    struct scratch *scratch;
};

static void pick_one(size_t index, void *context)
{
    const struct picking *picking = context;
    pick_files(picking->submissions->pdata[index], picking->scratch);
}

bool class_grade(struct class *class, const GPtrArray *submissions, const char *output,
                 GError **error)
{
    parallel_for(submissions->len, pick_one, &(struct picking){submissions, &class->scratch});
    if (!check_output(class, submissions, error) || !folder_prepare_output(output, error))
        return false;
    int locks = store_open_locks(output, error);
    if (locks < 0)
        return false;
    bool is_graded = grade_all(class, submissions, locks, error);
    close(locks);
    return is_graded;
}
