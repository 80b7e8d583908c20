/* chart_sweep.c - each figure against the value of one constant, with a line for each source. */
#include "model/sweep.h"
#include "report/chart.h"
#include "report/label_text.h"
#include "util/list.h"
#include "util/text.h"
#include <math.h>

enum { LEFT = 84, RIGHT = 30, PANEL_HEIGHT = 130, HEAD = 26, FOOT = 26, VALUE_WIDTH = 90 };
#define AS_WRITTEN "as written"

static const struct panel {
    enum merit merit;
    const char *title;
    double scale;
} panels[] = {{MERIT_INDEX, "Perf index", 1},
              {MERIT_UTIL, "Utilization (%)", 100},
              {MERIT_SPEED, "Kops", 1},
              {MERIT_WORK, "Work (millions of steps)", 1e-6}};

/* Of the first sweep that has a valid entry and only one constant; or NULL. */
static const char *find_key(const GPtrArray *sweeps)
{
    list_each (const struct sweep, sweep, sweeps)
        if (sweep->key && sweep->ranked->len)
            return sweep->key;
    return NULL;
}

bool chart_has_sweep(const struct results *results)
{
    g_autoptr(GPtrArray) sweeps = sweeps_of(results);
    return find_key(sweeps);
}

static const char *value_of(const struct entry *entry, const char *key)
{
    return sweep_value(entry, key) ? sweep_value(entry, key) : AS_WRITTEN;
}

/* NAN if it is no number. The source's own value goes first. */
static double number_of(const char *value)
{
    char *end = NULL;
    double number = g_ascii_strtod(value, &end);
    return g_str_equal(value, AS_WRITTEN) ? -INFINITY : *end ? NAN : number;
}

static int compare_values(const void *a, const void *b)
{
    double x = number_of(*(const char *const *)a), y = number_of(*(const char *const *)b);
    return (x > y) - (x < y);
}

/* NULL if it has no valid entry with that value. */
static const struct series *find_series(const struct chart *chart, const struct sweep *sweep,
                                        const char *value)
{
    list_each (const struct series, series, chart->series)
        if (g_ptr_array_find(sweep->entries, series->entry, NULL) &&
            (!value || g_str_equal(value_of(series->entry, sweep->key), value)))
            return series;
    return NULL;
}

/* Appends a block of the table, unless there is no such figure. */
static bool add_lines(const struct chart *chart, const GPtrArray *sweeps, const GPtrArray *values,
                      const struct panel *panel, GString *table)
{
    gsize before = table->len;
    list_each (const struct sweep, sweep, sweeps) {
        gsize line_start = table->len;
        for (guint i = 0; i < values->len; i++) {
            const struct series *series = find_series(chart, sweep, values->pdata[i]);
            double figure = series ? sweep_figure(series->entry, panel->merit) * panel->scale : NAN;
            const GArray *ci =
                series && panel->merit == MERIT_SPEED ? series->entry->kops_ci : NULL;
            if (isfinite(figure))
                g_string_append_printf(table, "%u\t%.10g\t%.10g\t%.10g\t0x%06x\n", i, figure,
                                       ci ? g_array_index(ci, double, 0) : figure,
                                       ci ? g_array_index(ci, double, 1) : figure, series->colour);
        }
        g_string_append(table, table->len > line_start ? "\n" : "");
    }
    g_string_append(table, table->len > before ? "\n" : "");
    return table->len > before;
}

static GPtrArray *list_values(const GPtrArray *sweeps)
{
    GPtrArray *values = g_ptr_array_new();
    list_each (const struct sweep, sweep, sweeps)
        list_each (const struct entry, entry, sweep->entries)
            if (!list_has(values, value_of(entry, sweep->key)))
                list_add(values, value_of(entry, sweep->key));
    list_each (const char, value, values)
        if (isnan(number_of(value)))
            return values; /* as they were given */
    g_ptr_array_sort(values, compare_values);
    return values;
}

void chart_sweep(const struct chart *chart)
{
    g_autoptr(GPtrArray) all = sweeps_of(chart->results), sweeps = g_ptr_array_new();
    const char *key = find_key(all);
    list_each (const struct sweep, sweep, all)
        list_add(sweeps, g_strcmp0(sweep->key, key) == 0 && sweep->ranked->len ? sweep : NULL);
    g_autoptr(GPtrArray) values = list_values(sweeps);
    double pitch = 620.0 / values->len;
    list_each (const char, value, values)
        pitch = fmax(pitch, 12 + fmin(label_width(text_name(value), PAGE_FONT), VALUE_WIDTH));
    double width = round(pitch * values->len);
    struct page page = chart_begin(chart, LEFT + width + RIGHT,
                                   text_format("Sweep of %s", chart_name(text_name(key))));
    list_each (const struct sweep, sweep, sweeps) {
        const struct series *series = find_series(chart, sweep, NULL);
        page_key(&page, MARK_DOT, series->colour, series->family);
    }
    figure_set(chart->figure, "top", page.y + HEAD);
    GString *table = figure_table(chart->figure, "values", "place, figure, low, high, colour");
    unsigned count = 0;
    for (const struct panel *panel = panels; panel < panels + G_N_ELEMENTS(panels); panel++) {
        if (!add_lines(chart, sweeps, values, panel, table))
            continue;
        count++;
        page_text(&page, LEFT, page.y + HEAD - 12, STYLE_BOLD, panel->title);
        page.y += HEAD + PANEL_HEIGHT + FOOT;
        for (guint i = 0; i < values->len; i++)
            page_text(&page, LEFT + (i + 0.5) * pitch, page.y - FOOT + 14, STYLE_CENTRE,
                      label_shorten(text_name(values->pdata[i]), PAGE_FONT, VALUE_WIDTH));
    }
    const struct {
        const char *name;
        double value;
    } layout[] = {{"left", LEFT},
                  {"plot_width", width},
                  {"plot_height", PANEL_HEIGHT},
                  {"pitch_y", HEAD + PANEL_HEIGHT + FOOT},
                  {"panels", count},
                  {"places", values->len}};
    for (size_t i = 0; i < G_N_ELEMENTS(layout); i++)
        figure_set(chart->figure, layout[i].name, layout[i].value);
    page.y += 8;
    page_note(&page,
              "Values are evenly spaced, and no axis need start at 0. Whiskers: 95% intervals.");
    chart_note_left_out(chart, &page);
    page_end(&page);
}
