#include "cli/commands.h"
#include "cli/options.h"
#include "explain/account_text.h"
#include "explain/pictures.h"
#include "explain/residence_view.h"
#include "measure/resident.h"

#include "explain/losses.h"
#include "explain/topic.h"
#include "report/gnuplot.h"
#include "report/heap_page.h"
#include "report/views.h"
#include "util/files.h"
#include "util/list.h"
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

    else if (key == OPTION_JSON)
        arguments->json = true;
    else if (key == ARGP_KEY_END && choices->allocators->len != 1)
        argp_error(state, "name one allocator");
    else
        return options_default(key, text, state, arguments->choices);
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){

            {"output", 'o', "DIR", 0, "Write heap.html, a timeline and a heap map there", 0},
            {"json", OPTION_JSON, NULL, 0, "JSON alone on stdout", 0},
            {0}},
    .parser = parse,
    .args_doc = "ALLOCATOR",
    .doc = "Show where an allocator's memory and work go on one trace. Of several, it ranks them "
           "by the points that each loses, and explains the worst.\v"
           "Examples:\n  bench explain path/to/lab\n  bench explain mm.c -f traces/binary-bal.rep "
           "-o pictures",
    .children = (const struct argp_child[]){{&options_traces, 0, NULL, 0},
                                            {&options_score, 0, NULL, 0},
                                            {&options_contract, 0, NULL, 0},
                                            {&options_timeout, 0, NULL, 0},
                                            {0}},
};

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
    list_each (const struct trace, trace, inputs->traces.list)
        if (!trace->peak_bytes)
            return fail(error, "%s never has a byte live; choose another trace", trace->name);
    return true;
}

/* Begins the text with the ranking, and copies that to a list of the JSON's. */
static GString *begin_text(const struct topic *topic, GPtrArray *ranking)
{
    GString *out = g_string_new(NULL);
    if (topic->ranking->len)
        losses_as_text(topic->ranking, out);
    list_each (const struct loss, loss, topic->ranking)
        list_add(ranking, schema_copy(&loss_schema, loss));
    return out;
}

/* Nothing is printed after an error. */
static int print(const char *text, const GError *error)
{
    if (error)
        return STATUS_USAGE;
    fputs(text, stdout);
    return STATUS_OK;
}

static int explain_heap(const struct arguments *arguments, const struct inputs *inputs,
                        struct topic *topic, GError **error)
{
    struct subject subject = topic->subject;
    const struct survey *survey = topic->survey;
    unsigned scored_count = topic->ranking->len ? topic->ranking->len : count_scored_traces(inputs);
    struct account *account = account_new(subject, survey, scored_count);
    account->filled = g_steal_pointer(&topic->filled);
    account->shortage = g_steal_pointer(&topic->shortage);
    account->work = effort_new(subject);
    account->summary = g_strdup(account_summarize(account, scored_count));
    g_autoptr(GString) out = begin_text(topic, account->ranking);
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
    int status = print(arguments->json ? json : out->str, *error);
    return status == STATUS_OK && topic->prefix ? STATUS_FAULT : status;
}

static int explain_residence(const struct arguments *arguments, const struct topic *topic,
                             GError **error)
{
    struct subject subject = topic->subject;
    g_autofree uint64_t *levels = g_new(uint64_t, subject.trace->op_count);
    g_auto(Replay) replay = resident_survey(subject, levels, error);
    if (replay.fault) {
        g_autoptr(GString) out = g_string_new(NULL);
        view_fault(replay.fault, out);
        fprintf(stderr, "%s on %s: %s\n%s", subject.plugin->name, subject.trace->name,
                fault_name(replay.fault), out->str);
    }
    if (replay.fault || *error)
        return replay.fault ? STATUS_FAULT : STATUS_USAGE;
    struct residence *residence = residence_new(subject, &replay, levels);
    residence->summary = g_strdup(residence_summarize(residence, subject.trace));
    g_autoptr(GString) out = begin_text(topic, residence->ranking);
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

    struct arguments arguments = {.choices = &choices};
    options_parse(&parser, argc, argv, &arguments);
    choices.check_only = choices.files->len == 1 && !choices.folders->len && !choices.suites->len;
    g_auto(Inputs) inputs = {0};
    if (!make_inputs(&arguments, &inputs, error))
        return STATUS_USAGE;
    g_auto(Topic) topic = {0};
    g_autoptr(GString) faults = g_string_new(NULL);
    bool is_found = topic_find(&topic, &inputs, &choices, faults, error);
    fputs(faults->str, stderr);
    if (!is_found)
        return *error ? STATUS_USAGE : STATUS_FAULT;
    return topic.survey ? explain_heap(&arguments, &inputs, &topic, error)
                        : explain_residence(&arguments, &topic, error);
}
