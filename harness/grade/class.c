#include "grade/class.h"
#include "grade/feedback.h"
#include "measure/run.h"
#include "measure/score.h"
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
    struct plan *plan = &class->plan;
    plan_init(plan, choices);
    plan->is_grading = true;
    if (lab_folder && !lab_read(lab_folder, choices->bits, &class->lab, error))
        return false;
    if (lab_folder && !class->lab.folder)
        return fail(error, "%s is no lab folder: it needs the course's config.h; check --lab",
                    lab_folder);
    class->bits = lab_folder ? class->lab.bits : choices->bits ? choices->bits : 64;
    /* The lab folder has its say as it does in a plain run, through a plugin. */
    list_add(plan->plugins, g_memdup2(&(struct plugin){.lab = class->lab}, sizeof(struct plugin)));
    if (!lab_require_word_size(class->bits, error) || !plan_choose_edition(plan, choices, error) ||
        !plan_load_traces(plan, choices, error))
        return false;
    g_ptr_array_set_size(plan->plugins, 0);
    return !isnan(plan->edition.scoring.kops_max) || choices->check_only ||
           fail(error,
                "the scoring %s needs the course's reference throughput; pass --reference-kops",
                plan->edition.scoring.name);
}

/* The results of a run with no allocators say it all, but for the moment and the machine. */
static const char *describe_terms(const struct class *class)
{
    RESULTS_AUTO *terms = run_describe(&class->plan);
    terms->date = terms->suite = NULL;
    terms->machine = (struct machine){0};
    const char *limits = "";
    for (guint i = 0; i < terms->traces->len; i++) {
        ((struct trace_source *)terms->traces->pdata[i])->path = NULL;
        limits = text_format("%s %" PRIu64, limits,
                             plan_heap_limit(&class->plan, class->plan.traces->pdata[i]));
    }
    return text_format("%s%s %d %d", text_take(results_to_json(terms, ".")), limits, class->bits,
                       class->is_confined);
}

static bool add_plugin(struct class *class, const struct submission *submission, GError **error)
{
    const char *source = submission_stage(submission, error),
               *copy = path_join(submission->folder, "source", "mm.c");
    if (!source || !store_begin(submission, error))
        return false;
    struct plugin plugin = {.argument = copy,
                            .name = submission->name,
                            .family = submission->name,
                            .origin = ORIGIN_SOURCE,
                            .path = path_absolute(copy),
                            .source = source,
                            .lab = class->lab,
                            .bits = class->bits,
                            .is_confined = class->is_confined,
                            .build_error = submission->problem,
                            .static_bytes = -1};
    list_add(class->plan.plugins, g_memdup2(&plugin, sizeof plugin));
    return true;
}

/* A neighbour on the other core may have caused a timeout. Where nothing else is wrong, the trace
 * is tried alone, and if it passes, all is measured again. */
static struct entry *retry_timeout(const struct plan *batch, const struct plugin *plugin,
                                   struct entry *entry)
{
    guint first = 0;
    list_each (const struct row, row, entry->traces)
        if (row->fault && strcmp(row->fault->kind, "timeout") != 0)
            return entry;
    if (!g_ptr_array_find(entry->traces, entry_first_fault(entry), &first))
        return entry;
    note("%s timed out; trying it again, alone", plugin->name);
    struct fault *again = replay_check(batch, plugin, batch->traces->pdata[first], 0).fault;
    fault_free(again);
    if (again)
        return entry;
    entry_free(entry);
    return run_alone(batch, plugin);
}

static bool is_settled(const struct results *results, const struct entry *entry)
{
    return score_doubt(results, entry) <= GRADE_DOUBT_POINTS;
}

static struct entry *retry_doubt(const struct plan *batch, const struct plugin *plugin,
                                 const struct results *results, struct entry *entry)
{
    if (is_settled(results, entry))
        return entry;
    note("%s's grade is uncertain by %.1f points; measuring it again", plugin->name,
         score_doubt(results, entry));
    entry_free(entry);
    return run_alone(batch, plugin);
}

static bool keep_grade(struct class *class, struct submission *submission, GError **error)
{
    struct entry *entry = submission->results->allocators->pdata[0];
    g_clear_pointer(&submission->files, g_ptr_array_unref);
    if (is_settled(submission->results, entry)) {
        class->graded++;
        return store_finish(submission, class->forms, error);
    }
    class->unsettled++;
    g_clear_pointer(&entry->perf_index, g_free);
    entry->kops = NAN;
    store_withdraw(submission);
    return true;
}

static bool grade_batch(struct class *class, GPtrArray *batch, GError **error)
{
    struct plan *plan = &class->plan;
    if (!batch->len || !plan_build(plan, error))
        return !batch->len;
    for (guint i = 0; i < batch->len; i++) {
        struct plugin *plugin = plan->plugins->pdata[i];
        if (plugin->build_error)
            plugin->build_error = submission_hide_private(batch->pdata[i], plugin->build_error);
    }
    struct run run;
    run_check(&run, plan);
    RESULTS_AUTO *all = run_finish(&run);
    for (guint i = 0; i < batch->len; i++) {
        struct submission *submission = batch->pdata[i];
        const struct plugin *plugin = plan->plugins->pdata[i];
        struct entry *entry =
            retry_timeout(plan, plugin, g_ptr_array_steal_index(all->allocators, 0));
        submission->results = run_describe(plan);
        submission->results->machine = all->machine;
        list_add(submission->results->allocators, retry_doubt(plan, plugin, all, entry));
        if (!keep_grade(class, submission, error))
            return false;
    }
    g_ptr_array_set_size(plan->plugins, 0);
    g_ptr_array_set_size(batch, 0);
    return true;
}

/* The teacher has to know who builds on a header that may be a solution's. */
static void note_private_headers(const struct submission *submission, GHashTable *noted)
{
    list_each (const struct source_file, file, submission->files)
        if (file->is_private && g_hash_table_add(noted, (void *)file->name))
            note("%s includes the lab's %s; if students must not use that, move it out of the lab "
                 "folder",
                 submission->name, file->name);
}

/* Before any work, so that a refusal costs nothing. */
static bool check_output(const struct class *class, const GPtrArray *submissions, GError **error)
{
    g_autoptr(GHashTable) noted = g_hash_table_new(g_str_hash, g_str_equal);
    list_each (struct submission, submission, submissions) {
        submission_read(submission, class->lab.folder, "");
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
        store_lock(locks, submission);
        submission_read(submission, class->lab.folder, terms);
        if (store_recall(submission)) {
            class->unchanged++;
            g_clear_pointer(&submission->files, g_ptr_array_unref);
            if (!store_add_forms(submission, class->forms, error))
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

bool class_grade(struct class *class, const GPtrArray *submissions, const char *output,
                 GError **error)
{
    if (!check_output(class, submissions, error) || !folder_prepare_output(output, error))
        return false;
    int locks = store_open_locks(output, error);
    if (locks < 0)
        return false;
    bool is_graded = grade_all(class, submissions, locks, error);
    close(locks);
    return is_graded;
}
