#include "report/gnuplot.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include "util/output.h"
#include "util/parallel.h"
#include "util/shortage.h"
#include "util/tool.h"
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define TABLE_NAMES "values|points|contours|front|text|key|lines"

struct figure {
    const char *name, *script;
    GString *variables;
    GHashTable *files; /* file name to GString, the variables included */
};

/* The slower one comes first, so that the cores finish together. */
static const struct format {
    const char *extension, *ending;
} formats[] = {{"png", "IEND"}, {"svg", "</svg>"}};

struct batch {
    const GPtrArray *figures;
    const char *stage; /* a hidden folder inside the output folder */
};

bool gnuplot_require(GError **error) { return tool_require("gnuplot", "gnuplot-nox", error); }

static void free_string(void *string) { g_string_free(string, TRUE); }

static GString *add_file(struct figure *figure, const char *suffix, const char *first_line)
{
    GString *text = g_string_new(first_line);
    g_hash_table_insert(figure->files, (void *)text_format("%s.%s", figure->name, suffix), text);
    return text;
}

struct figure *figure_new(const char *name, const char *script)
{
    struct figure *figure = g_new(struct figure, 1);
    *figure =
        (struct figure){.name = name,
                        .script = script,
                        .files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_string)};
    figure->variables = add_file(figure, "vars", text_format("name = '%s'\n", name));
    return figure;
}

void figure_free(struct figure *figure)
{
    g_hash_table_unref(figure->files);
    g_free(figure);
}

void figure_set(struct figure *figure, const char *variable, double value)
{
    g_string_append_printf(figure->variables, "%s = %.9g\n", variable, value);
}

GString *figure_table(struct figure *figure, const char *table, const char *columns)
{
    g_assert(strstr(TABLE_NAMES, table));
    return add_file(figure, text_format("%s.dat", table), text_format("# %s\n", columns));
}

const char *gnuplot_text(const char *text)
{
    GString *cell = g_string_new(text_name(text));
    /* The SVG terminal lets these through, and XML forbids them. U+2060 is invisible. */
    g_string_replace(cell, "&#", "&\u2060#", 0);
    g_string_replace(cell, "]]>", "]]\u2060>", 0);
    g_string_replace(cell, "\xef\xbf\xbe", "\ufffd", 0);
    g_string_replace(cell, "\xef\xbf\xbf", "\ufffd", 0);
    /* The reader of data files gives these a meaning. */
    g_string_replace(cell, "\\", "\\134", 0);
    g_string_replace(cell, "\"", "\\042", 0);
    return text_take(g_string_free(cell, FALSE));
}

static bool write_data(const struct batch *batch, GError **error)
{
    list_each (const struct figure, figure, batch->figures) {
        GHashTableIter files;
        g_hash_table_iter_init(&files, figure->files);
        for (void *name, *data; g_hash_table_iter_next(&files, &name, &data);) {
            const GString *text = data;
            if (!file_replace(path_join(batch->stage, name), text->str, text->len, error))
                return false;
        }
    }
    return true;
}

/* gnuplot exits with 0 on a full disk, so look for the format's last bytes. */
static bool is_whole(const char *path, const char *ending)
{
    enum { TAIL_BYTES = 16 };
    g_autoptr(GString) bytes = file_read(path);
    return bytes && bytes->len >= TAIL_BYTES &&
           memmem(bytes->str + bytes->len - TAIL_BYTES, TAIL_BYTES, ending, strlen(ending));
}

static const char *last_line(char *text)
{
    char *newline = strrchr(g_strchomp(text), '\n');
    return text_name(g_strchug(newline ? newline : text));
}

static bool draw_picture(size_t index, void *context, GError **error)
{
    const struct batch *batch = context;
    const struct figure *figure = batch->figures->pdata[index % batch->figures->len];
    const struct format *format = &formats[index / batch->figures->len];
    const char *picture = text_format("%s.%s", figure->name, format->extension);
    const char *scripts = path_in_share("plot");

    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    list_add(argv, "gnuplot", "-d", "-e", text_format("format = '%s'", format->extension),
             text_format("%s.vars", figure->name), path_join(scripts, "begin.gp"),
             path_join(scripts, figure->script), path_join(scripts, "end.gp"));
    g_auto(ToolRun) run = {0};
    if (!tool_run(argv, batch->stage, &run, error))
        return false;
    int shortage = run.succeeded ? 0 : shortage_named_in(run.err->str, batch->stage);
    if (shortage)
        error_set(error, "gnuplot could not draw %s: %s", picture,
                  shortage_explain(shortage, NULL));
    else if (!run.succeeded)
        error_set(error,
                  "gnuplot could not draw %s (%s); it must be 5.4 or later, with cairo, as in the "
                  "package gnuplot-nox",
                  picture, run.err->len ? last_line(run.err->str) : "it gave no reason");
    else if (!is_whole(path_join(batch->stage, picture), format->ending))
        error_set(error, "gnuplot left %s unfinished; check that the disk is not full", picture);
    return !*error;
}

/* A PNG or a table bears no mark of its own, so it is ours only beside a file that does. */
static struct output_kind kind_of(const char *folder, const char *file)
{
    const char *name = text_take(g_strndup(file, strcspn(file, ".")));
    struct output_kind vars = {"part of a chart", text_format("name = '%s'\n", name)};
    struct output_kind svg = {
        "a chart", text_format("<\\?xml.*<title>%s</title>\n<desc>Produced by GNUPLOT", name)};
    if (g_str_has_suffix(file, ".vars"))
        return vars;
    if (g_str_has_suffix(file, ".svg"))
        return svg;
    bool is_vouched_for = output_is_ours(text_format("%s/%s.vars", folder, name), &vars) ||
                          output_is_ours(text_format("%s/%s.svg", folder, name), &svg);
    const char *opening = g_str_has_suffix(file, ".png") ? "\\x89PNG" : "# ";
    return (struct output_kind){vars.noun, is_vouched_for ? opening : "(*FAIL)"};
}

static bool publish(const char *stage, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) names = folder_list(stage, error);
    if (!names)
        return false;
    list_each (const char, name, names) {
        struct output_kind kind = kind_of(folder, name);
        if (!output_check(path_join(folder, name), &kind, error))
            return false;
    }
    list_each (const char, name, names) {
        struct output_kind kind = kind_of(folder, name);
        g_autoptr(GString) bytes = file_read(path_join(stage, name));
        require(bytes, "cannot read a chart back");
        if (!output_write(path_join(folder, name), &kind, bytes, error))
            return false;
    }
    return true;
}

bool gnuplot_render(const GPtrArray *figures, const char *folder, GError **error)
{
    if (!figures->len)
        return true;
    if (!gnuplot_require(error) || !folder_prepare_output(folder, error))
        return false;
    g_autofree char *stage = g_build_filename(folder, ".bench-XXXXXX", NULL);
    if (!g_mkdtemp(stage))
        return file_cannot_write(folder, error);
    struct batch batch = {.figures = figures, .stage = stage};
    bool succeeded =
        write_data(&batch, error) &&
        parallel_try(figures->len * G_N_ELEMENTS(formats), draw_picture, &batch, error) &&
        publish(stage, folder, error);
    folder_remove(stage);
    return succeeded;
}

void gnuplot_remove(const char *name, const char *folder)
{
    g_autoptr(GPtrArray) files = folder_list(folder, NULL);
    if (!files)
        return;
    const char *pattern = text_format("^%s\\.(svg|png|vars|(%s)\\.dat)$", name, TABLE_NAMES);
    /* In the order of their names, so that NAME.vars, which vouches for the rest, goes last. */
    list_each (const char, file, files)
        if (g_regex_match_simple(pattern, file, G_REGEX_RAW, 0)) {
            struct output_kind kind = kind_of(folder, file);
            output_remove(path_join(folder, file), &kind);
        }
}
