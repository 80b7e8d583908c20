#include "cli/commands.h"
#include "cli/options.h"
#include "model/read.h"
#include "report/charts.h"
#include "report/gnuplot.h"
#include "report/html.h"
#include "util/files.h"
#include "util/list.h"
#include <stdio.h>

struct arguments {
    const char *results, *folder;
};

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == 'o')
        arguments->folder = text;
    else if (key == ARGP_KEY_ARG && !arguments->results)
        arguments->results = text;
    else if (key == ARGP_KEY_END && (!arguments->results || !arguments->folder))
        argp_error(state, "name a results file, and a folder with -o");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){{"output", 'o', "DIR", 0, "Write the charts there", 0}, {0}},
    .parser = parse,
    .args_doc = "RESULTS.json -o DIR",
    .doc = "Draw a run's charts with gnuplot, as SVG and PNG, and write report.html.\v"
           "Example:\n  bench --all -o out\n  bench plot out/results.json -o out",
};

int command_plot(int argc, char **argv, GError **error)
{
    struct arguments arguments = {0};
    options_parse(&parser, argc, argv, &arguments);
    g_autoptr(Results) results =
        gnuplot_require(error) ? results_read(arguments.results, error) : NULL;
    g_autoptr(GPtrArray) drawn = g_ptr_array_new();
    if (!results || !folder_prepare_output(arguments.folder, error) ||
        !output_check(path_join(arguments.folder, HTML_FILE), &html_file, error) ||
        !charts_draw(results, arguments.folder, drawn, error) ||
        !html_write(results, drawn, arguments.folder, error))
        return STATUS_USAGE;
    list_each (const char, name, drawn)
        printf("%s.svg and .png\n", text_name(path_join(arguments.folder, name)));
    puts(text_name(path_join(arguments.folder, HTML_FILE)));
    return STATUS_OK;
}
