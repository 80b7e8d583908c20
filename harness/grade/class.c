#include "grade/class.h"
#include "grade/feedback.h"
#include "measure/run.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include "util/progress.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

/* Enough to keep every core busy, and little to lose to an interruption. */
static guint batch_size(void) { return 4 * g_get_num_processors(); }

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

static bool write_form(const struct submission *submission, const char *name, bool is_wanted,
                       void (*form)(const struct results *, GString *), GError **error)
{
    const char *path = path_join(submission->folder, name);
    if (!is_wanted || path_is_file(path))
        return true;
    g_autoptr(GString) text = g_string_new(NULL);
    form(submission->results, text);
    return file_write(path, text->str, text->len, error);
}

/* Writes those that are wanted and missing. */
static bool write_forms(const struct class *class, const struct submission *submission,
                        GError **error)
{
    return write_form(submission, "feedback.txt", true, feedback_as_text, error) &&
           write_form(submission, "gradescope.json", class->gradescope, feedback_as_gradescope,
                      error) &&
           write_form(submission, "autolab.json", class->autolab, feedback_as_autolab, error);
}

static bool recall(struct submission *submission)
{
    g_autofree char *key = NULL;
    if (g_file_get_contents(path_join(submission->folder, "key"), &key, NULL, NULL) &&
        strcmp(key, submission->key) == 0)
        submission->results = results_read(path_join(submission->folder, "results.json"), NULL);
    return submission->results != NULL;
}

/* The key goes first and comes back last, so a submission is finished wholly or not at all. */
static bool store(const struct class *class, const struct submission *submission, GError **error)
{
    static const char *const stale[] = {"key", "feedback.txt", "gradescope.json", "autolab.json"};
    for (size_t i = 0; i < G_N_ELEMENTS(stale); i++)
        unlink(path_join(submission->folder, stale[i]));
    g_autofree char *json = results_to_json(submission->results, submission->folder);
    return file_write(path_join(submission->folder, "results.json"), json, strlen(json), error) &&
           write_forms(class, submission, error) &&
           file_write(path_join(submission->folder, "key"), submission->key,
                      strlen(submission->key), error);
}

static bool add_plugin(struct class *class, struct submission *submission, GError **error)
{
    unlink(path_join(submission->folder, "key"));
    const char *source = submission_stage(submission, error);
    if (!source)
        return false;
    struct plugin plugin = {.argument = source,
                            .name = submission->name,
                            .family = submission->name,
                            .origin = ORIGIN_SOURCE,
                            .path = path_absolute(source),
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

static bool grade_batch(struct class *class, GPtrArray *batch, GError **error)
{
    struct plan *plan = &class->plan;
    if (!batch->len || !plan_build(plan, error))
        return !batch->len;
    struct run run;
    run_check(&run, plan);
    RESULTS_AUTO *all = run_finish(&run);
    for (guint i = 0; i < batch->len; i++) {
        struct submission *submission = batch->pdata[i];
        submission->results = run_describe(plan);
        submission->results->machine = all->machine;
        list_add(submission->results->allocators,
                 retry_timeout(plan, plan->plugins->pdata[i],
                               g_ptr_array_steal_index(all->allocators, 0)));
        if (!store(class, submission, error))
            return false;
        class->graded++;
    }
    g_ptr_array_set_size(plan->plugins, 0);
    g_ptr_array_set_size(batch, 0);
    return true;
}

bool class_grade(struct class *class, const GPtrArray *submissions, GError **error)
{
    const char *terms = describe_terms(class);
    g_autoptr(GPtrArray) batch = g_ptr_array_new();
    list_each (struct submission, submission, submissions) {
        submission_read(submission, class->lab.folder, terms);
        if (recall(submission)) {
            class->unchanged++;
            g_clear_pointer(&submission->files, g_ptr_array_unref);
            if (!write_forms(class, submission, error))
                return false;
            continue;
        }
        progress_set_prefix(
            text_format("%u of %u done; ", class->graded + class->unchanged, submissions->len));
        list_add(batch, submission);
        if (!add_plugin(class, submission, error) ||
            (batch->len == batch_size() && !grade_batch(class, batch, error)))
            return false;
    }
    return grade_batch(class, batch, error);
}
