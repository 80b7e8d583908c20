#include "try/again.h"
#include "measure/repeat.h"
#include "try/field.h"
#include "try/trial.h"
#include "util/error.h"
#include "util/list.h"
#include <math.h>

enum { DEFAULT_RUNS = 5 };

static struct program *copy_orders(const struct program *old)
{
    struct program *program = schema_new(&program_schema);
    program->command = texts_new();
    list_each (const char, word, old->command)
        texts_add(program->command, word);
    program->load = g_strdup(old->load);
    program->ready = old->load ? g_strdup(old->ready) : NULL;
    program->prepare = g_strdup(old->prepare);
    program->folder = old->folder ? old->folder : ".";
    program->input = old->input;
    program->runs = CLAMP(old->runs, DEFAULT_RUNS, 10000);
    return program;
}

static bool check(const struct results *baseline, const struct choices *choices, GError **error)
{
    const struct entry *first = baseline->allocators->pdata[0];
    if (choices->check_only || !isnan(choices->time))
        return fail(error, "a baseline from `bench try` is run a fixed number of times; leave out "
                           "--check-only and --time");
    return gauge_count(&first->usage->gauges[PEAK_MEMORY]) > 1 ||
           fail(error, "the baseline has too few runs to hold anything to; measure it again");
}

struct results *again_run(const struct results *baseline, const struct choices *choices,
                          GError **error)
{
    g_auto(Inputs) inputs;
    inputs_init(&inputs);
    g_autoptr(Results) results = results_begin();
    results->program = copy_orders(baseline->program);
    struct trial_options options = {.time = NAN,
                                    .timeout = isnan(choices->timeout) ? baseline->settings.timeout
                                                                       : choices->timeout};
    int interruption = 0;
    if (!check(baseline, choices, error) || !repeat_allocators(&inputs, baseline, choices, error) ||
        !field_build(&inputs, error))
        return NULL;
    bool has_run = trial_run(results, &inputs, &options, &interruption, error);
    if (interruption || (baseline->program->piped && !results->program->piped)) {
        g_clear_error(error);
        error_set(error, interruption
                             ? "interrupted, so there is no verdict"
                             : "the baseline's command had piped input; pipe the same to this");
        return NULL;
    }
    return has_run ? g_steal_pointer(&results) : NULL;
}
