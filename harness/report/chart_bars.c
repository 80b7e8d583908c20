/* The charts with a row for each value: utilization, throughput and index.
 *
 *            all traces     trace 1       <- panels, which wrap into bands
 *   implicit ======= 74     ======== 99
 *   explicit ====== 71      ======= 89
 *
 * A lone allocator has a single panel instead, with a row for each trace. */
#include "report/chart.h"
#include "report/label_text.h"
#include "util/list.h"
#include "util/text.h"
#include <math.h>
#include <string.h>

enum { MIN_WIDTH = 720, MIN_PITCH = 136, FAMILY_GAP = 6, PANEL_HEAD = 26, PANEL_FOOT = 24 };

struct grid {
    struct page page;
    guint columns;
    double left, pitch_x, row_height;
    double *row_y; /* from the top of a panel */
};

struct metric {
    const char *title, *total;
    bool is_util;
    double value_width; /* room for the number after the longest bar */
};

static double widest(const GPtrArray *texts)
{
    double width = 0;
    list_each (const char, text, texts)
        width = fmax(width, label_width(text, PAGE_FONT));
    return ceil(width);
}

static GPtrArray *series_labels(const struct chart *chart)
{
    GPtrArray *labels = g_ptr_array_new();
    list_each (const struct series, series, chart->series)
        list_add(labels, series->label);
    return labels;
}

static guint divide_up(guint a, guint b) { return (a + b - 1) / b; }

static struct grid grid_begin(const struct chart *chart, const char *title, const GPtrArray *rows,
                              guint panels)
{
    guint most = panels <= 12 ? (rows->len <= 10 ? 4 : 6) : (rows->len <= 10 ? 6 : 8);
    struct grid grid = {.columns = divide_up(panels, divide_up(panels, most)),
                        .left = PAGE_MARGIN + widest(rows) + 8,
                        .row_height = panels == 1 && rows->len <= 12 ? 24 : PAGE_LINE};
    grid.pitch_x = fmax(MIN_PITCH, floor((MIN_WIDTH - grid.left) / grid.columns));
    grid.page = chart_begin(chart, grid.left + grid.columns * grid.pitch_x + 8, title);
    return grid;
}

/* Whether a row starts a family, in a chart where some family has several members. */
static bool needs_gap(const GPtrArray *list, guint row)
{
    struct series *const *series = (struct series **)list->pdata;
    if (!row || row >= list->len || g_str_equal(series[row]->family, series[row - 1]->family))
        return false;
    for (guint i = 1; i < list->len; i++)
        if (g_str_equal(series[i]->family, series[i - 1]->family))
            return true;
    return false;
}

/* Names the rows and panels, and gives the script the measures of the grid. `headings` may be
 * empty, for a single panel that needs none. */
static void grid_lay_out(struct grid *grid, const struct chart *chart, const GPtrArray *rows,
                         const GPtrArray *headings, double value_width)
{
    double height = 2;
    for (guint row = 0; row < rows->len; row++) {
        height += needs_gap(chart->series, row) ? FAMILY_GAP : 0;
        grid->row_y[row] = height + grid->row_height / 2;
        height += grid->row_height;
    }
    height += 2;
    guint panels = MAX(headings->len, 1), bands = divide_up(panels, grid->columns);
    double top = grid->page.y + (headings->len ? PANEL_HEAD : 8);
    double pitch_y = PANEL_HEAD + height + PANEL_FOOT;
    for (guint band = 0; band < bands; band++)
        for (guint row = 0; row < rows->len; row++)
            page_text(&grid->page, grid->left - 8, top + band * pitch_y + grid->row_y[row],
                      STYLE_RIGHT, rows->pdata[row]);
    for (guint i = 0; i < headings->len; i++) {
        guint band = i / grid->columns;
        page_text(&grid->page, grid->left + i % grid->columns * grid->pitch_x,
                  top + band * pitch_y - 10, STYLE_BOLD, headings->pdata[i]);
    }
    grid->page.y = top + bands * pitch_y - PANEL_HEAD + 8;

    figure_set(chart->figure, "panels", panels);
    figure_set(chart->figure, "columns", grid->columns);
    figure_set(chart->figure, "left", grid->left);
    figure_set(chart->figure, "top", top);
    figure_set(chart->figure, "pitch_x", grid->pitch_x);
    figure_set(chart->figure, "pitch_y", pitch_y);
    figure_set(chart->figure, "plot_width", grid->pitch_x - value_width);
    figure_set(chart->figure, "plot_height", height);
    figure_set(chart->figure, "bar", grid->row_height * 0.36);
}

/* Trace 0 stands for all traces, and the results' own count from 1. */
static double add_value(GString *table, double y, const struct series *series, guint trace,
                        const struct metric *metric)
{
    const struct entry *entry = series->entry;
    const struct row *row = trace ? entry->traces->pdata[trace - 1] : NULL;
    double value =
        metric->is_util ? 100 * (row ? row->util : entry->util) : (row ? row->kops : entry->kops);
    bool is_coarse = metric->is_util && (row ? row->util_coarse : series->is_coarse);
    const char *text = !isfinite(value)  ? "no value"
                       : metric->is_util ? text_format("%.1f%s", value, is_coarse ? "*" : "")
                                         : chart_kops(value);
    g_string_append_printf(table, "%g\t%s\t0x%06x\t%d\t%d\t%s\t%s\t%s\n", y,
                           isfinite(value) ? text_format("%g", value) : "NaN", series->colour,
                           entry_is_resident(entry), is_coarse, text, gnuplot_text(series->label),
                           row ? gnuplot_text(chart_name(row->name)) : metric->total);
    return value;
}

static GPtrArray *trace_labels(const struct chart *chart, const char *total, double width)
{
    GPtrArray *labels = g_ptr_array_new();
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    if (chart->results->traces->len > 1)
        list_add(labels, text_distinct(taken, total));
    list_each (const struct trace_source, trace, chart->results->traces) {
        const char *name = trace->name;
        if (g_str_has_suffix(name, ".rep") && name[4])
            name = text_format("%.*s", (int)strlen(name) - 4, name);
        list_add(labels, text_distinct(taken, label_shorten(name, PAGE_FONT, width)));
    }
    return labels;
}

static void draw_per_trace(const struct chart *chart, const struct metric *metric)
{
    guint first_trace = chart->results->traces->len == 1;
    bool is_alone = chart->series->len == 1;
    g_autoptr(GPtrArray) allocators = series_labels(chart);
    g_autoptr(GPtrArray) traces = trace_labels(
        chart, metric->total, is_alone || first_trace ? 2 * MIN_PITCH : MIN_PITCH * 0.85);
    const GPtrArray *rows = is_alone ? traces : allocators,
                    *panels = is_alone ? allocators : traces;

    struct grid grid = grid_begin(chart, metric->title, rows, panels->len);
    g_autofree double *row_y = grid.row_y = g_new(double, rows->len);
    grid_lay_out(&grid, chart, rows, panels, metric->value_width);

    GString *table = figure_table(chart->figure, "values",
                                  "a block for each panel: y, value, colour, resident, coarse, "
                                  "text, allocator, trace");
    double low = NAN, high = NAN;
    for (guint panel = 0; panel < panels->len; panel++) {
        for (guint row = 0; row < rows->len; row++) {
            double value = add_value(table, row_y[row], chart->series->pdata[is_alone ? 0 : row],
                                     first_trace + (is_alone ? row : panel), metric);
            low = fmin(low, value);
            high = fmax(high, value);
        }
        g_string_append(table, "\n\n");
    }
    figure_set(chart->figure, "least", isfinite(low) ? low : 1);
    figure_set(chart->figure, "most", isfinite(high) ? high : 1);
    chart_end(chart, &grid.page, metric->is_util);
}

void chart_utilization(const struct chart *chart)
{
    draw_per_trace(chart, &(struct metric){.title = "Utilization per trace (%, higher is better)",
                                           .total = "mean",
                                           .is_util = true,
                                           .value_width = 46});
}

void chart_throughput(const struct chart *chart)
{
    draw_per_trace(
        chart, &(struct metric){.title = "Throughput per trace (Kops, log scale, higher is better)",
                                .total = "all traces",
                                .value_width = 58});
}

/* Three fifths of the way to white. */
static unsigned tint(unsigned colour)
{
    unsigned pale = 0;
    for (unsigned shift = 0; shift < 24; shift += 8)
        pale |= ((colour >> shift & 255) * 2 / 5 + 153) << shift;
    return pale;
}

void chart_index(const struct chart *chart)
{
    g_autoptr(GPtrArray) rows = series_labels(chart);
    g_autoptr(GPtrArray) headings = g_ptr_array_new();
    struct grid grid = grid_begin(chart, "Perf index (higher is better)", rows, 1);
    g_autofree double *row_y = grid.row_y = g_new(double, rows->len);
    const struct scoring *scoring = &chart->results->scoring;
    double weight = 100 * scoring->util_weight;
    bool is_sum = scoring->combine != COMBINE_LEAST;
    page_key(&grid.page, MARK_SQUARE, CHART_GREY,
             is_sum ? text_format("utilization, up to %g", weight) : "the lesser of its two parts");
    if (is_sum)
        page_key(&grid.page, MARK_SQUARE, tint(CHART_GREY),
                 text_format("throughput, up to %g", 100 - weight));
    grid_lay_out(&grid, chart, rows, headings, 220);

    GString *table = figure_table(chart->figure, "values",
                                  "y, util, thru, colour, pale colour, sum, Kops, allocator");
    for (guint row = 0; row < rows->len; row++) {
        const struct series *series = chart->series->pdata[row];
        const struct perf_index *index = series->entry->perf_index;
        double kops = series->entry->kops, util = fmin(index->util, index->total);
        g_string_append_printf(table, "%g\t%g\t%g\t0x%06x\t0x%06x\t%s = %.1f\t%s Kops\t%s\n",
                               row_y[row], util, index->total - util, series->colour,
                               tint(series->colour), scoring_spell(scoring, index), index->total,
                               isnan(kops) ? "no" : chart_kops(kops), gnuplot_text(series->label));
    }
    chart_end(chart, &grid.page, false);
}
