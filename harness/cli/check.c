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
    const GPtrArray *inputs[] = {arguments->choices->files, arguments->choices->allocators};
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++)
        list_each (const char, input, inputs[i])
            if (path_absolute(input) == path_absolute(arguments->file))
                return fail(error, "-o %s would overwrite the input; choose another name",
                            arguments->file);
    return file_prepare_output(arguments->file, error);
}

static void print_clean(const struct plugin *plugin, const struct hunt *hunt)
{
    printf("%s, %d bit: no fault in %s requests on %s trace%s%s.\n", plugin->name, plugin->bits,
           text_count(hunt->requests), text_count(hunt->traces), hunt->traces == 1 ? "" : "s",
           hunt->used_checker ? text_format(", nor from its own %s", plugin->checker_name) : "");
    if (hunt->full || hunt->slow)
        printf("Not finished, which is no fault: %u that filled the heap, %u that took too long.\n",
               hunt->full, hunt->slow);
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

static bool shrink_and_print(const struct plan *plan, const struct hunt *hunt, const char *file,
                             GError **error)
{
    const struct plugin *plugin = plan->plugins->pdata[0];
    printf("%s, %d bit: %s on %s (%s requests).\n", plugin->name, plugin->bits, hunt->fault->kind,
           hunt->trace->name, text_count(hunt->trace->op_count));
    fflush(stdout);
    g_autoptr(GString) out = g_string_new(NULL);
    struct fault *fault = NULL;
    if (!g_str_equal(hunt->fault->kind, "build") || hunt->fault->op >= 0) {
        TRACE_AUTO *small = shrink(plan, plugin, hunt->trace, hunt->fault, SHRINK_SECONDS);
        fault = save(plan, small, file, error);
        if (*error)
            return false;
        g_string_printf(out, "Shrunk to %s request%s, saved as %s%s\n", text_count(small->op_count),
                        small->op_count == 1 ? "" : "s", text_name(file),
                        fault ? ":"
                              : ", but the fault does not come every time. It was first seen so:");
        for (uint32_t op = 0; fault && small->op_count <= SHOWN_REQUESTS && op < small->op_count;
             op++)
            trace_append_request(g_string_append(out, "    "), trace_request(small, op));
    }
    view_fault(fault ? fault : hunt->fault, out);
    fault_free(fault);
    fputs(out->str, stdout);
    return true;
}

int command_check(int argc, char **argv, GError **error)
{
    CHOICES_AUTO choices;
    choices_init(&choices);
    struct arguments arguments = {.choices = &choices, .seed = 1};
    options_parse(&parser, argc, argv, &arguments);
    PLAN_AUTO plan = {0};
    if (!choose_file(&arguments, error) || !plan_make(&plan, &choices, error))
        return STATUS_USAGE;
    bool explores = choices.files->len == 0;
    if (explores && plan.settings.timeout == DEFAULT_TIMEOUT)
        plan.settings.timeout = HUNT_TIMEOUT;
    struct hunt hunt;
    if (!hunt_for_fault(&plan, explores, arguments.seed, &hunt, error))
        return STATUS_USAGE;
    if (!hunt.fault) {
        print_clean(plan.plugins->pdata[0], &hunt);
        return STATUS_OK;
    }
    bool is_printed = shrink_and_print(&plan, &hunt, arguments.file, error);
    fault_free(hunt.fault);
    return is_printed ? STATUS_FAULT : STATUS_USAGE;
}
