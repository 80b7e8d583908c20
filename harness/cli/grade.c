#include "cli/commands.h"
#include "cli/options.h"
#include "grade/class.h"
#include "grade/gradebook.h"
#include "grade/overview.h"
#include "grade/roster.h"
#include "report/html.h"
#include "report/views.h"
#include "util/files.h"
#include "util/list.h"
#include "util/output.h"
#include "util/sandbox.h"
#include <stdio.h>

enum {
    OPTION_LAB = OPTION_OWN,
    OPTION_ONE,
    OPTION_PART,
    OPTION_GRADESCOPE,
    OPTION_AUTOLAB,
    OPTION_NO_SANDBOX
};

struct arguments {
    struct choices *choices;
    struct class *class;
    const char *output, *lab;
    bool is_one;
    guint64 part, parts; /* 0 parts: the whole class */
};

static void parse_part(struct argp_state *state, const char *text, struct arguments *arguments)
{
    g_auto(GStrv) halves = g_strsplit(text, "/", 2);
    if (g_strv_length(halves) != 2 ||
        !g_ascii_string_to_unsigned(halves[1], 10, 1, G_MAXUINT, &arguments->parts, NULL) ||
        !g_ascii_string_to_unsigned(halves[0], 10, 1, arguments->parts, &arguments->part, NULL))
        argp_failure(state, STATUS_USAGE, 0, "--part %s: give K/N, with K from 1 to N",
                     text_name(text));
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == 'o')
        arguments->output = text;
    else if (key == OPTION_LAB)
        arguments->lab = text;
    else if (key == OPTION_ONE)
        arguments->is_one = true;
    else if (key == OPTION_PART)
        parse_part(state, text, arguments);
    else if (key == OPTION_GRADESCOPE)
        arguments->class->forms.gradescope = true;
    else if (key == OPTION_AUTOLAB)
        arguments->class->forms.autolab = true;
    else if (key == OPTION_NO_SANDBOX)
        arguments->class->trust = TRUST_DOUBTED;
    else if (key == ARGP_KEY_END &&
             (arguments->choices->allocators->len != 1 || !arguments->output))
        argp_error(state,
                   "name the folder or archive of submissions, and an output folder with -o");
    else if (key == ARGP_KEY_END && arguments->choices->check_only &&
             (arguments->class->forms.gradescope || arguments->class->forms.autolab))
        argp_failure(state, STATUS_USAGE, 0,
                     "--check-only gives no score to hand back; leave it out, or --gradescope and "
                     "--autolab");
    else
        return options_default(key, text, state, arguments->choices);
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"output", 'o', "OUT", 0,
             "Write grades.csv, report.html and a folder for each student there", 0},
            {"lab", OPTION_LAB, "FOLDER", 0,
             "Your lab folder: its scoring, traces, headers and word size", 0},
            {"one", OPTION_ONE, NULL, 0, "CLASS is one student's upload", 0},
            {"gradescope", OPTION_GRADESCOPE, NULL, 0, "Also write gradescope.json for each", 0},
            {"autolab", OPTION_AUTOLAB, NULL, 0, "Also write autolab.json for each", 0},
            {"part", OPTION_PART, "K/N", 0,
             "Grade every Nth submission; a last run without this merges", 0},
            {"no-sandbox", OPTION_NO_SANDBOX, NULL, 0,
             "Let the submissions read all your files, where no sandbox works", 0},
            {0}},
    .parser = parse,
    .args_doc = "CLASS -o OUT",
    .doc = "Grade a class, from a folder, zip or tar of its handins, as a platform gives it. Each "
           "is built and run in a sandbox. "
           "Run it again to go on after an interruption; what has not changed is skipped.\v"
           "Example:\n  bench grade submissions.zip --lab malloclab -o grades",
    .children = options_measuring,
};

static GPtrArray *find_submissions(const struct arguments *arguments, GError **error)
{
    const char *folder = arguments->choices->allocators->pdata[0], *output = arguments->output;
    if (path_is_same(folder, output) || path_is_same(folder, path_join(output, "submissions"))) {
        error_set(error, "-o %s would write among the submissions; choose another folder", output);
        return NULL;
    }
    struct download download = {folder, arguments->is_one, output,
                                (const char *[]){output, arguments->lab, NULL}};
    GPtrArray *all = roster_find(&download, &arguments->class->scratch, error);
    for (guint i = all && arguments->parts ? all->len : 0; i-- > 0;)
        if (i % arguments->parts != arguments->part - 1)
            g_ptr_array_remove_index(all, i);
    return all;
}

static const struct summary {
    const char *file;
    const struct output_kind *kind;
    void (*write)(const GPtrArray *graded, GString *out);
} summaries[] = {{GRADEBOOK_FILE, &gradebook_file, gradebook_as_csv},
                 {HTML_FILE, &overview_file, overview_as_html}};

static bool check_summaries(const char *output, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(summaries); i++)
        if (!output_check(path_join(output, summaries[i].file), summaries[i].kind, error))
            return false;
    return true;
}

static bool write_summaries(const GPtrArray *graded, const char *output, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(summaries); i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        summaries[i].write(graded, text);
        if (!output_write(path_join(output, summaries[i].file), summaries[i].kind, text, error))
            return false;
    }
    return true;
}

static int finish(const struct arguments *arguments, const GPtrArray *submissions, GError **error)
{
    g_autoptr(GPtrArray) graded = g_ptr_array_new();
    unsigned faulty = 0;
    list_each (const struct submission, submission, submissions) {
        list_add(graded, submission->results);
        faulty += !results_all_valid(submission->results);
    }
    const char *path = path_join(arguments->output, GRADEBOOK_FILE);
    if (!arguments->parts && !write_summaries(graded, arguments->output, error))
        return STATUS_USAGE;
    if (submissions->len)
        puts(view_heading(((const struct submission *)submissions->pdata[0])->results));
    printf("%s at %d bit: %u graded now, %u unchanged; %u with a fault. %s\n",
           text_counted(submissions->len, "submission"), arguments->class->bits,
           arguments->class->graded, arguments->class->unchanged, faulty,
           arguments->parts ? "Run it without --part to merge."
                            : text_format("See %s and " HTML_FILE, text_name(path)));
    if (arguments->class->unsettled) {
        error_set(error,
                  "no grade yet for %s, whose speed was too uncertain; run it again, on a quieter "
                  "machine or with a larger --time",
                  text_counted(arguments->class->unsettled, "submission"));
        return STATUS_USAGE;
    }
    return faulty ? STATUS_FAULT : STATUS_OK;
}

static bool require_sandbox(const struct class *class, GError **error)
{
    g_autoptr(GError) reason = NULL;
    return class->trust != TRUST_CONFINED || sandbox_require(&reason) ||
           fail(error, "%s, or pass --no-sandbox to let the submissions read all your files",
                reason->message);
}

int command_grade(int argc, char **argv, GError **error)
{
    g_auto(Choices) choices;
    choices_init(&choices);
    struct class class = {.trust = TRUST_CONFINED};
    struct arguments arguments = {.choices = &choices, .class = &class};
    options_parse(&parser, argc, argv, &arguments);
    class.scratch.trust = class.trust;
    g_autoptr(GPtrArray) submissions =
        require_sandbox(&class, error) ? find_submissions(&arguments, error) : NULL;
    bool is_graded = submissions && class_set_terms(&class, arguments.lab, &choices, error) &&
                     check_summaries(arguments.output, error) &&
                     class_grade(&class, submissions, arguments.output, error);
    inputs_clear(&class.inputs);
    scratch_clear(&class.scratch);
    return is_graded ? finish(&arguments, submissions, error) : STATUS_USAGE;
}
