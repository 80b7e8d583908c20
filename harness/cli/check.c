#include "cli/commands.h"
#include "cli/options.h"
#include "diagnose/hunt.h"
#include "diagnose/shrink.h"
#include "measure/replay.h"
#include "report/views.h"
#include "trace/read.h"
#include "trace/write.h"
#include "util/files.h"
#include "util/list.h"
#include <stdio.h>

enum { OPTION_SEED = OPTION_OWN, SHOWN_REQUESTS = 20 };
#define HUNT_TIMEOUT 2.0
#define SHRINK_SECONDS 20.0

struct arguments {
    struct choices *choices;
    const char *file;
    uint64_t seed;
};

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == 'o')
        arguments->file = text;
    else if (key == OPTION_SEED)
        arguments->seed = options_whole(state, "--seed", text);
    else if (key == ARGP_KEY_END && arguments->choices->allocators->len != 1)
        argp_error(state, "name one allocator");
    else
        return options_default(key, text, state, arguments->choices);
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"output", 'o', "FILE", 0,
             "Save the small trace there (default: fault.rep, or the next free name)", 0},
            {"seed", OPTION_SEED, "N", 0, "Other random workloads (1)", 0},
            {0}},
    .parser = parse,
    .args_doc = "ALLOCATOR",
    .doc = "Hunt for a fault, on the traces and on seeded workloads that the lab's lack, and "
           "shrink the "
           "first one to a few requests. With -f, shrink that trace's fault.\v"
           "Examples:\n  bench check path/to/lab\n  bench check mm.c -f app.trace -o small.rep",
    .children = (const struct argp_child[]){{&options_traces, 0, NULL, 0},
                                            {&options_contract, 0, NULL, 0},
                                            {&options_timeout, 0, NULL, 0},
                                            {0}},
};

static bool choose_file(struct arguments *arguments, GError **error)
{
    if (!arguments->file) {
        arguments->file = "fault.rep";
        for (int copy = 2; g_file_test(arguments->file, G_FILE_TEST_EXISTS); copy++)
            arguments->file = text_format("fault-%d.rep", copy);
    }
    return output_prepare(arguments->file, &trace_file, error);
}

/* Only a bool or a message says for certain that a heap is sound. */
static void print_clean(const struct plugin *plugin, const struct hunt *hunt)
{
    bool is_plain = plugin->checker == CHECKER_TEXT || plugin->checker == CHECKER_BOOL;
    bool vouches = hunt->used_checker && is_plain && !hunt->checker_printed;
    printf("%s, %d bit: no fault in %s on %s%s.\n", plugin->name, plugin->bits,
           text_counted(hunt->requests, "request"), text_counted(hunt->traces, "trace"),
           vouches ? text_format(", nor from its own %s", plugin->checker_name) : "");
    if (hunt->used_checker && hunt->checker_printed)
        printf("Something was printed while its %s was in use; --heap-check in a plain run shows "
               "it.\n",
               plugin->checker_name);
    else if (hunt->used_checker && !vouches)
        printf("Its %s %s; that shows nothing unless it is what a sound heap gets.\n",
               plugin->checker_name,
               plugin->checker == CHECKER_VOID ? "printed nothing"
                                               : "gave one answer for every heap");
    if (hunt->full || hunt->slow)
        printf("Not finished, which is no fault: %u that filled the heap, %u that took too long.\n",
               hunt->full, hunt->slow);
    if (hunt->full_stand_ins)
        printf("It fills the heap on %s of the lab suite, so a plain run gives it no score.\n",
               text_counted(hunt->full_stand_ins, "trace"));
}

/* Saves the trace, and finds its fault anew, so that the message names the file's own lines. */
static struct fault *save(const struct plan *plan, struct trace *trace, const char *file,
                          GError **error)
{
    if (!trace_write(trace, TRACE_COURSE, NULL, file, error))
        return NULL;
    TRACE_AUTO *saved = path_is_file(file) ? trace_read(file, NULL) : NULL;
    return replay_check(plan, plan->plugins->pdata[0], saved ? saved : trace, 0).fault;
}

/* A heap that the course's own trace fills is explained by that trace, not by a smaller one. */
static bool can_shrink(const struct hunt *hunt, bool explores)
{
    const char *kind = hunt->fault->kind;
    return !(g_str_equal(kind, "build") && hunt->fault->op < 0) && !g_str_equal(kind, "timeout") &&
           !(hunt->heap_was_full && explores);
}

static bool shrink_and_save(const struct plan *plan, const struct hunt *hunt, const char *file,
                            GString *out, GError **error)
{
    bool is_finished = false;
    TRACE_AUTO *small = shrink(plan, plan->plugins->pdata[0], hunt->trace, hunt->fault,
                               SHRINK_SECONDS, &is_finished);
    struct fault *fault = save(plan, small, file, error);
    if (*error)
        return false;
    if (!is_finished)
        g_string_append_printf(
            out, "Shrinking ran out of time after %g s; to go on, check again with -f %s\n",
            SHRINK_SECONDS, text_shell_word(file));
    g_string_append_printf(
        out, "Shrunk to %s, saved as %s%s\n", text_counted(small->op_count, "request"),
        text_name(file),
        fault ? ":" : ", but the fault does not come every time. It was first seen so:");
    for (uint32_t op = 0; fault && small->op_count <= SHOWN_REQUESTS && op < small->op_count; op++)
        trace_append_request(g_string_append(out, "    "), trace_request(small, op));
    view_fault(fault ? fault : hunt->fault, out);
    fault_free(fault);
    return true;
}

static bool print_fault(const struct plan *plan, const struct hunt *hunt, bool explores,
                        const char *file, GError **error)
{
    const struct plugin *plugin = plan->plugins->pdata[0];
    printf("%s, %d bit: %s on %s (%s).\n", plugin->name, plugin->bits, hunt->fault->kind,
           hunt->trace->name, text_counted(hunt->trace->op_count, "request"));
    fflush(stdout);
    g_autoptr(GString) out = g_string_new(NULL);
    if (!can_shrink(hunt, explores))
        view_fault(hunt->fault, out);
    else if (!shrink_and_save(plan, hunt, file, out, error))
        return false;
    fputs(out->str, stdout);
    return true;
}

int command_check(int argc, char **argv, GError **error)
{
    CHOICES_AUTO choices;
    choices_init(&choices);
    choices.check_only = true;
    struct arguments arguments = {.choices = &choices, .seed = 1};
    options_parse(&parser, argc, argv, &arguments);
    PLAN_AUTO plan = {0};
    bool explores = choices.files->len == 0;
    if (explores && choices.settings.timeout == 0)
        choices.settings.timeout = HUNT_TIMEOUT;
    if (!plan_make(&plan, &choices, error) || !choose_file(&arguments, error))
        return STATUS_USAGE;
    struct hunt hunt;
    if (!hunt_for_fault(&plan, explores, arguments.seed, &hunt, error))
        return STATUS_USAGE;
    if (!hunt.fault) {
        print_clean(plan.plugins->pdata[0], &hunt);
        return STATUS_OK;
    }
    bool is_printed = print_fault(&plan, &hunt, explores, arguments.file, error);
    fault_free(hunt.fault);
    return is_printed ? STATUS_FAULT : STATUS_USAGE;
}
