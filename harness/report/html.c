#include "report/html.h"
#include "report/form.h"
#include "report/views.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"

static const char head[] =
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<style>\n"
    "body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: "
    "68rem;\n"
    "       margin: 0 auto; padding: 1rem; overflow-wrap: anywhere }\n"
    "h2 { margin-top: 2rem; border-bottom: 1px solid #ddd }\n"
    ".table, .chart, pre { overflow-x: auto }\n"
    "table { border-collapse: collapse; font-variant-numeric: tabular-nums; white-space: nowrap }\n"
    "th, td { padding: .2rem .6rem; text-align: left; border-bottom: 1px solid #eee }\n"
    "th { border-bottom-color: #888 } .r { text-align: right }\n"
    "img { max-width: 100%; min-width: 34rem; margin: .5rem 0 }\n"
    "pre { background: #fdf3f0; padding: .7rem; white-space: pre-wrap }\n"
    ".advice { background: #f0f6fd }\n"
    "summary { cursor: pointer; padding: .2rem 0 } .note { color: #555; font-size: 13px; margin: "
    ".2rem 0 }\n"
    "</style>\n";

const struct output_kind html_file = {"a report", "<!DOCTYPE html>.*<title>Allocator results<"};

void html_begin(GString *out, const char *title)
{
    g_string_append_printf(out,
                           "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                           "<title>%s</title>\n%s<h1>%s</h1>\n",
                           title, head, title);
}

void html_add(GString *out, const char *open, const char *text, const char *close)
{
    g_autofree char *escaped = g_markup_escape_text(text, -1);
    g_string_append_printf(out, "%s%s%s\n", open, escaped, close);
}

static void add_ranking(const struct results *results, GString *out)
{
    const struct form *form = form_of(results);
    g_autoptr(GPtrArray) notes = form->notes(results), tables = g_ptr_array_new();
    html_add(out, "<p>", form->heading(results), "</p>");
    g_autoptr(GString) advice = g_string_new(NULL);
    form->advice(results, advice);
    if (advice->len)
        html_add(out, "<pre class=\"advice\">", advice->str, "</pre>");
    form->tables(results, tables);
    list_each (struct table, table, tables) {
        if (table->title)
            html_add(out, "<h2>", table->title, "</h2>");
        table_as_html(table, out);
    }
    list_each (const char, sentence, notes)
        html_add(out, "<p class=\"note\">", sentence, "</p>");
}

static void add_faults(const struct results *results, GString *out)
{
    g_autoptr(GString) faults = g_string_new(NULL);
    form_failures(results, faults);
    if (faults->len)
        html_add(out, "<h2>Faults</h2>\n<pre>", faults->str, "</pre>");
}

/* As images, the charts keep their own ids and styles. */
static bool add_charts(const GPtrArray *charts, const char *folder, GString *out, GError **error)
{
    g_string_append(out, charts->len ? "<h2>Charts</h2>\n" : "");
    list_each (const char, name, charts) {
        const char *path = text_format("%s/%s.svg", folder, name);
        g_autoptr(GString) svg = file_read(path);
        if (!svg)
            return fail(error, "%s is gone; draw the charts again", path);
        g_autofree char *encoded = g_base64_encode((const guchar *)svg->str, svg->len);
        g_string_append_printf(out,
                               "<div class=\"chart\"><img alt=\"%s chart\" "
                               "src=\"data:image/svg+xml;base64,%s\"></div>\n",
                               name, encoded);
    }
    return true;
}

static void add_traces(const struct results *results, GString *out)
{
    g_string_append(out, "<h2>Each trace</h2>\n");
    g_autoptr(GPtrArray) ranked = view_ranked(results);
    list_each (const struct entry, entry, ranked) {
        html_add(out, entry == ranked->pdata[0] ? "<details open><summary>" : "<details><summary>",
                 entry->name, "</summary>");
        table_as_html(view_traces(results, entry), out);
        if (entry->build)
            html_add(out, "<p class=\"note\">Built with ", entry->build, "</p>");
        g_string_append(out, "</details>\n");
    }
}

static void add_machine(const struct results *results, GString *out)
{
    const struct machine *machine = &results->machine;
    const char *const facts[][2] = {
        {"CPU", machine->cpu},
        {"Cores", cell_whole((double)machine->cores)},
        {"Memory", machine->memory_bytes < 0 ? NULL : text_size((uint64_t)machine->memory_bytes)},
        {"Kernel", machine->kernel},
        {"C library", machine->libc},
        {"bench", results->version},
        {"Measured", results->date},
    };
    struct table *table = table_new("ll", "", "");
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        table_add(table, facts[i][0], facts[i][1] ? facts[i][1] : "-");
    table_as_html(table, g_string_append(out, "<h2>Machine</h2>\n"));
}

bool html_write(const struct results *results, const GPtrArray *charts, const char *folder,
                GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    html_begin(out, "Allocator results");
    add_ranking(results, out);
    add_faults(results, out);
    if (!add_charts(charts, folder, out, error))
        return false;
    if (results->traces->len)
        add_traces(results, out);
    add_machine(results, out);
    g_string_append(out, "</html>\n");
    return output_write(path_join(folder, HTML_FILE), &html_file, out, error);
}
