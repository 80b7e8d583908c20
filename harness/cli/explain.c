#include "cli/commands.h"
#include "cli/options.h"
#include "explain/account_text.h"
#include "explain/pictures.h"
#include "explain/residence_view.h"
#include "measure/resident.h"
#include "measure/run.h"
#include "report/gnuplot.h"
#include "report/heap_page.h"
#include "report/views.h"
#include "util/files.h"
#include <stdio.h>

enum { OPTION_JSON = OPTION_OWN };

struct arguments {
    struct choices *choices;
    const char *folder;
    bool json;
};

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    const struct choices *choices = arguments->choices;
    if (key == 'o')
        arguments->folder = text;
    else if (key == 'f')
        g_ptr_array_add(choices->files, text);
    else if (key == OPTION_JSON)
        arguments->json = true;
    else if (key == ARGP_KEY_END && (choices->allocators->len != 1 || choices->files->len != 1))
        argp_error(state, "name one allocator, and one trace with -f");
    else
        return options_default(key, text, state, arguments->choices);
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"file", 'f', "TRACE", 0, "The trace", 0},
            {"output", 'o', "DIR", 0, "Write heap.html, a timeline and a heap map there", 0},
            {"json", OPTION_JSON, NULL, 0, "JSON alone on stdout", 0},
            {0}},
    .parser = parse,
    .args_doc = "ALLOCATOR -f TRACE",
    .doc = "Show where an allocator's memory went on one trace, and what that costs.\v"
           "Example:\n  bench explain mm.c -f traces/binary-bal.rep -o pictures",
    .children = (const struct argp_child[]){{&options_contract, 0, NULL, 0},
                                            {&options_timeout, 0, NULL, 0},
                                            {0}},
};

/* A plain run says what the fault is, and may find that a bare file works at 32 bit. */
static struct survey *survey_after_fault(struct inputs *inputs, const struct choices *choices,
                                         GError **error)
{
    struct timing timing = choices_timing(choices);
    g_autoptr(Run) run = run_check(inputs, check_options_of(&inputs->terms), &timing);
    bool is_checked = choices->bits || run_retry_at_32(run, inputs, error);
    g_autoptr(GString) out = g_string_new(NULL);
    view_faults(run_entry(run, 0), out);
    fputs(out->str, stderr);
    if (!is_checked || !run_entry(run, 0)->valid)
        return NULL;
    struct survey *survey = replay_survey(inputs_subject(inputs, 0, 0));
    if (!survey)
        note("the allocator is valid, but its mm_walk fails; mend or remove that");
    return survey;
}

static unsigned count_scored_traces(const struct inputs *inputs)
{
    g_autoptr(GPtrArray) labs = inputs_labs(inputs);
    g_auto(GStrv) names = traceset_standard_names(labs, &inputs->terms.edition);
    return MAX(g_strv_length(names), 1);
}

static bool make_inputs(const struct arguments *arguments, struct inputs *inputs, GError **error)
{
    if ((arguments->folder &&
         (!gnuplot_require(error) || !folder_prepare_output(arguments->folder, error))) ||
        !inputs_make(inputs, arguments->choices, error))
        return false;
    struct subject subject = inputs_subject(inputs, 0, 0);
    return subject.trace->peak_bytes ||
           fail(error, "%s never has a byte live; choose another trace", subject.trace->name);
}

/* Nothing is printed after an error. */
static int print(const char *text, const GError *error)
{
    if (error)
        return STATUS_USAGE;
    fputs(text, stdout);
    return STATUS_OK;
}

static int explain_heap(const struct arguments *arguments, struct inputs *inputs, GError **error)
{
    g_autoptr(Survey) survey = replay_survey(inputs_subject(inputs, 0, 0));
    if (!survey && !(survey = survey_after_fault(inputs, arguments->choices, error)))
        return *error ? STATUS_USAGE : STATUS_FAULT;

    struct subject subject = inputs_subject(inputs, 0, 0);
    unsigned scored_count = count_scored_traces(inputs);
    struct account *account = account_new(subject, survey, scored_count);
    account->summary = g_strdup(account_summarize(account, scored_count));
    g_autoptr(GString) out = g_string_new(NULL);
    const char *json = text_take(account_to_json(account));
    account_as_text(account, out);
    const char *page = arguments->folder ? path_join(arguments->folder, HEAP_PAGE_FILE) : NULL;
    if (arguments->folder && output_check(page, &heap_page_file, error) &&
        pictures_draw(account, subject.trace, survey->steps, arguments->folder, error) &&
        pictures_write_page(account, subject.trace, survey, arguments->folder, error))
        g_string_append_printf(
            out, "\nPictures, as .svg and .png: %s and heapmap\nStep through: %s\n",
            text_name(path_join(arguments->folder, "timeline")), text_name(page));
    account_free(account);
    return print(arguments->json ? json : out->str, *error);
}

static int explain_residence(const struct arguments *arguments, struct subject subject,
                             GError **error)
{
    g_autofree uint64_t *levels = g_new(uint64_t, subject.trace->op_count);
    g_autoptr(GString) out = g_string_new(NULL);
    g_auto(Replay) replay = resident_survey(subject, levels, error);
    if (replay.fault) {
        view_fault(replay.fault, out);
        fprintf(stderr, "%s on %s: %s\n%s", subject.plugin->name, subject.trace->name,
                fault_name(replay.fault), out->str);
    }
    if (replay.fault || *error)
        return replay.fault ? STATUS_FAULT : STATUS_USAGE;
    struct residence *residence = residence_new(subject, &replay, levels);
    residence->summary = g_strdup(residence_summarize(residence, subject.trace));
    const char *json = text_take(residence_to_json(residence));
    residence_as_text(residence, out);
    if (arguments->folder && residence_draw(residence, arguments->folder, error))
        g_string_append_printf(out, "\nPicture, as .svg and .png: %s\n",
                               text_name(path_join(arguments->folder, "resident")));
    residence_free(residence);
    return print(arguments->json ? json : out->str, *error);
}

int command_explain(int argc, char **argv, GError **error)
{
    g_auto(Choices) choices;
    choices_init(&choices);
    choices.check_only = true;
    struct arguments arguments = {.choices = &choices};
    options_parse(&parser, argc, argv, &arguments);
    g_auto(Inputs) inputs = {0};
    if (!make_inputs(&arguments, &inputs, error))
        return STATUS_USAGE;
    struct subject subject = inputs_subject(&inputs, 0, 0);
    return subject.plugin->interface->has_simulated_heap
               ? explain_heap(&arguments, &inputs, error)
               : explain_residence(&arguments, subject, error);
}
