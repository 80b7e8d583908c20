#include "report/chart_program.h"
#include "model/judge.h"
#include "report/label_place.h"
#include "report/label_text.h"
#include "util/list.h"
#include "util/text.h"
#include <math.h>

enum { LEFT = 72, RIGHT = 30, FOOT = 52, LABEL_HEIGHT = 14, NAME_WIDTH = 580, COMMAND_WIDTH = 520 };
#define MIB 1048576.0

/* Black for glibc, Okabe and Ito's colours, and then hues that keep apart by the golden ratio. */
static unsigned colour_of(guint row)
{
    static const unsigned first[] = {0x222222, 0x0072b2, 0xd55e00, 0x009e73,
                                     0xcc79a7, 0xe69f00, 0x56b4e9};
    if (row < G_N_ELEMENTS(first))
        return first[row];
    unsigned colour = 0;
    for (int channel = 0; channel < 3; channel++) {
        double wave = cos(2 * G_PI * (row * 0.618034 + channel / 3.0));
        colour = colour << 8 | (unsigned)((row % 2 ? 80 : 135) + (row % 2 ? 75 : 105) * wave);
    }
    return colour;
}

GPtrArray *chart_rows(const struct results *results, bool (*has_value)(const struct entry *))
{
    GPtrArray *rows = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) labels = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < results->allocators->len; i++) {
        const struct entry *entry = results->allocators->pdata[i];
        struct series series = {
            .entry = entry,
            .label = text_distinct(labels, label_shorten(entry->name, PAGE_FONT, NAME_WIDTH)),
            .colour = colour_of(i)};
        if (entry->valid && has_value(entry))
            list_add(rows, g_memdup2(&series, sizeof series));
    }
    return rows;
}

/* In values; its pixels count from the top left corner. */
struct plot {
    struct point low, high;
    double width, height;
};

static struct page begin(const struct chart *chart, const struct plot *plot, const char *title)
{
    const struct results *results = chart->results;
    const char *cpu = results->machine.cpu ? results->machine.cpu : "unknown";
    const char *subject = results->program->command ? text_name(program_command(results->program))
                                                    : text_format("Replay of %s", results->suite);
    return page_begin(chart->figure, LEFT + plot->width + RIGHT, title,
                      text_format("%s · %s · CPU: %s",
                                  label_shorten(subject, PAGE_FONT, COMMAND_WIDTH),
                                  text_counted((uint64_t)results->program->cores, "core"),
                                  label_shorten(cpu, PAGE_FONT, COMMAND_WIDTH)));
}

static void end(const struct chart *chart, const struct plot *plot, struct page *page,
                const char *note)
{
    struct figure *figure = chart->figure;
    figure_set(figure, "left", LEFT);
    figure_set(figure, "top", page->y);
    figure_set(figure, "plot_width", plot->width);
    figure_set(figure, "plot_height", plot->height);
    figure_set(figure, "secs_low", plot->low.x);
    figure_set(figure, "secs_high", plot->high.x);
    figure_set(figure, "mib_low", plot->low.y);
    figure_set(figure, "mib_high", plot->high.y);
    page->y += plot->height + FOOT;
    page_note(page, note);
    chart_note_left_out(chart, page);
    page_end(page);
}

void chart_memory(const struct chart *chart)
{
    struct plot plot = {
        .high = {1e-3, 1e-2}, .width = chart->series->len > 8 ? 860 : 660, .height = 380};
    struct page page = begin(chart, &plot, "Memory over time");
    GString *table = figure_table(chart->figure, "values", "seconds, MiB, colour");
    list_each (const struct series, series, chart->series) {
        const struct usage *usage = series->entry->usage;
        page_key(&page, MARK_LINE, series->colour, series->label);
        g_string_append_printf(table, "0\t0\t0x%06x\n", series->colour);
        for (guint i = 0; i < usage->timeline_secs->len; i++) {
            struct point point = {g_array_index(usage->timeline_secs, double, i),
                                  g_array_index(usage->timeline_rss_bytes, double, i) / MIB};
            g_string_append_printf(table, "%g\t%g\t0x%06x\n", point.x, point.y, series->colour);
            plot.high = (struct point){fmax(plot.high.x, 1.02 * point.x),
                                       fmax(plot.high.y, 1.06 * point.y)};
        }
        g_string_append_c(table, '\n');
    }
    page.y += 8;
    end(chart, &plot, &page,
        chart->results->program->command
            ? "Each line is one typical run. Watching its memory slows a run, so do not compare "
              "speed here."
            : "Each line is one typical cold replay, on the recorded clock.");
}

static struct point value_of(const struct series *series)
{
    return (struct point){gauge_of(series->entry, CPU_TIME)->value,
                          gauge_of(series->entry, PEAK_MEMORY)->value / MIB};
}

/* One end of a 95% interval. With under three runs it would run off the chart, and is left out. */
static double end_of(const struct series *series, enum quantity quantity, guint end)
{
    const struct gauge *gauge = gauge_of(series->entry, quantity);
    double value =
        gauge->ci && gauge_count(gauge) > 2 ? g_array_index(gauge->ci, double, end) : gauge->value;
    return quantities[quantity].is_memory ? value / MIB : value;
}

static void choose_ranges(const struct chart *chart, struct plot *plot)
{
    struct point low = {INFINITY, INFINITY}, high = {0, 0};
    list_each (const struct series, series, chart->series) {
        struct point value = value_of(series);
        low = (struct point){fmin(low.x, value.x), fmin(low.y, value.y)};
        high = (struct point){fmax(high.x, value.x), fmax(high.y, value.y)};
    }
    struct point pad = {fmax(0.2 * (high.x - low.x), 0.1 * high.x),
                        fmax(0.12 * (high.y - low.y), 0.08 * high.y)};
    plot->low = (struct point){fmax(low.x - pad.x, 0), fmax(low.y - pad.y, 0)};
    plot->high = (struct point){high.x + pad.x, high.y + pad.y};
}

static struct point pixel_of(const struct plot *plot, double secs, double mib)
{
    return (struct point){(secs - plot->low.x) / (plot->high.x - plot->low.x) * plot->width,
                          (plot->high.y - mib) / (plot->high.y - plot->low.y) * plot->height};
}

static bool place_labels(const struct chart *chart, const struct plot *plot, struct label *labels)
{
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(struct segment));
    for (guint i = 0; i < chart->series->len; i++) {
        const struct series *series = chart->series->pdata[i];
        struct point value = value_of(series);
        labels[i] =
            (struct label){.point = pixel_of(plot, value.x, value.y),
                           .width = label_width(series->label, PAGE_FONT) + 2 * PAGE_LABEL_PAD,
                           .height = LABEL_HEIGHT};
        const struct segment whiskers[] = {
            {pixel_of(plot, end_of(series, CPU_TIME, 0), value.y),
             pixel_of(plot, end_of(series, CPU_TIME, 1), value.y)},
            {pixel_of(plot, value.x, end_of(series, PEAK_MEMORY, 0)),
             pixel_of(plot, value.x, end_of(series, PEAK_MEMORY, 1))}};
        g_array_append_vals(lines, whiskers, 2);
    }
    return labels_place(labels, chart->series->len,
                        (struct box){2, 2, plot->width - 2, plot->height - 2}, lines);
}

void chart_memory_cpu(const struct chart *chart)
{
    g_autofree struct label *labels = g_new(struct label, chart->series->len);
    struct plot plot;
    choose_ranges(chart, &plot);
    double width = fmax(660, 220 * sqrt(chart->series->len));
    do {
        plot.width = round(width);
        plot.height = round(width * 0.6);
        width *= 1.25;
    } while (!place_labels(chart, &plot, labels));
    struct page page = begin(chart, &plot, "Peak memory against CPU time");
    GString *table =
        figure_table(chart->figure, "points",
                     "seconds, MiB, seconds low, high, MiB low, high, colour, dropped, allocator");
    for (guint i = 0; i < chart->series->len; i++) {
        const struct series *series = chart->series->pdata[i];
        g_string_append_printf(table, "%g\t%g\t%g\t%g\t%g\t%g\t0x%06x\t%d\t%s\n",
                               value_of(series).x, value_of(series).y, end_of(series, CPU_TIME, 0),
                               end_of(series, CPU_TIME, 1), end_of(series, PEAK_MEMORY, 0),
                               end_of(series, PEAK_MEMORY, 1), series->colour,
                               series->entry->usage->dropped, gnuplot_text(series->label));
        page_label(&page, LEFT, &labels[i], series->colour, series->label);
    }
    end(chart, &plot, &page,
        "Down and to the left is better. Whiskers: 95% intervals. A hollow point was dropped "
        "early, and has few runs.");
}
