/* Utilization against throughput, with the Pareto front and the lines of equal perf index. */
#include "report/chart.h"
#include "report/label_place.h"
#include "report/label_text.h"
#include "util/list.h"
#include "util/text.h"
#include <math.h>

enum {
    LEFT = 72,
    RIGHT = 80,
    FOOT = 52,

    LABEL_HEIGHT = 14,
    FRONT_COLOUR = 0x222222
};

/* Values are points of (log10 Kops, percent); pixels count from the plot's top left corner. */
struct plot {
    const struct chart *chart;
    struct point low, high;
    double width, height;
    GArray *front;    /* of struct point: the corners of its staircase */
    GArray *contours; /* of struct contour */
};

enum { CONTOUR_STEPS = 400 };

/* A line of equal index, from left to right. It never rises. */
struct contour {
    int index;
    size_t count;
    struct point points[CONTOUR_STEPS + 1];
};

static struct point value_of(const struct series *series)
{
    return (struct point){log10(series->entry->kops), 100 * CLAMP(series->entry->util, 0, 100)};
}

/* The 95% interval of its throughput. */
static struct segment whisker_of(const struct series *series)
{
    struct segment whisker = {value_of(series), value_of(series)};
    const GArray *ci = series->entry->kops_ci;
    if (ci && g_array_index(ci, double, 0) > 0) {
        whisker.from.x = log10(g_array_index(ci, double, 0));
        whisker.to.x = log10(g_array_index(ci, double, 1));
    }
    return whisker;
}

static struct point pixel_of(const struct plot *plot, struct point value)
{
    return (struct point){(value.x - plot->low.x) / (plot->high.x - plot->low.x) * plot->width,
                          (plot->high.y - value.y) / (plot->high.y - plot->low.y) * plot->height};
}

static void choose_ranges(struct plot *plot)
{
    struct point low = {INFINITY, INFINITY}, high = {-INFINITY, -INFINITY};
    list_each (const struct series, series, plot->chart->series) {
        struct point value = value_of(series);
        low = (struct point){fmin(low.x, value.x), fmin(low.y, value.y)};
        high = (struct point){fmax(high.x, value.x), fmax(high.y, value.y)};
    }
    double pad_x = fmax(0.14 * (high.x - low.x), (1.1 - (high.x - low.x)) / 2);
    double pad_y = fmax(0.07 * (high.y - low.y), (12 - (high.y - low.y)) / 2);
    plot->low = (struct point){low.x - pad_x, fmax(-2, 5 * floor((low.y - pad_y) / 5))};
    plot->high = (struct point){high.x + pad_x, 5 * ceil((high.y + pad_y) / 5)};
    if (high.y <= 100)
        plot->high.y = fmin(plot->high.y, 100 + 0.06 * (100 - plot->low.y));
}

static bool is_on_front(const struct chart *chart, const struct series *series)
{
    const struct entry *entry = series->entry;
    list_each (const struct series, rival, chart->series) {
        const struct entry *other = rival->entry;
        if (!entry_is_resident(other) && other->util >= entry->util && other->kops >= entry->kops &&
            (other->util > entry->util || other->kops > entry->kops))
            return false;
    }
    return !entry_is_resident(entry);
}

static int compare_x(const void *a, const void *b)
{
    const struct point *p = a, *q = b;
    return (p->x > q->x) - (p->x < q->x);
}

/* The staircase is the edge of all that some allocator beats on both counts. */
static void find_front(struct plot *plot)
{
    g_autoptr(GArray) best = g_array_new(FALSE, FALSE, sizeof(struct point));
    list_each (const struct series, series, plot->chart->series)
        if (is_on_front(plot->chart, series))
            g_array_append_vals(best, (struct point[]){value_of(series)}, 1);
    g_array_sort(best, compare_x);
    double x = plot->low.x;
    for (guint i = 0; i < best->len; i++) {
        struct point corner = g_array_index(best, struct point, i);
        g_array_append_vals(plot->front, ((struct point[]){{x, corner.y}, corner}), 2);
        x = corner.x;
    }
    if (best->len)
        g_array_append_vals(plot->front, (&(struct point){x, plot->low.y}), 1);
}

/* The utilization that earns `index` at 10^x Kops; infinite where none or any does. */
static double percent_for(const struct scoring *scoring, int index, double x)
{
    double speed = (pow(10, x) - scoring->kops_min) / (scoring->kops_max - scoring->kops_min);
    double share =
        (index / 100.0 - (1 - scoring->util_weight) * CLAMP(speed, 0, 1)) / scoring->util_weight;
    if (share < -1e-9 || share > 1 + 1e-9)
        return share * INFINITY;
    return 100 * (scoring->util_min + share * (scoring->util_max - scoring->util_min));
}

static void add_contour(struct plot *plot, int index)
{
    struct contour contour = {.index = index};
    for (int step = 0; step <= CONTOUR_STEPS; step++) {
        double x = plot->low.x + (plot->high.x - plot->low.x) * step / CONTOUR_STEPS;
        double y = percent_for(&plot->chart->results->scoring, index, x);
        if (isnan(y))
            return;
        if (y > plot->high.y)
            contour.count = 0;
        contour.points[contour.count++] = (struct point){x, CLAMP(y, plot->low.y, plot->high.y)};
        if (y <= plot->low.y)
            break;
    }
    if (contour.count > 1)
        g_array_append_val(plot->contours, contour);
}

static void find_contours(struct plot *plot)
{
    static const int steps[] = {10, 5, 2, 1};
    bool has_index = false;
    list_each (const struct series, series, plot->chart->series)
        has_index |=
            series->entry->perf_index && plot->chart->results->scoring.combine != COMBINE_LEAST;
    for (size_t i = 0; has_index && i < G_N_ELEMENTS(steps) && plot->contours->len < 3; i++) {
        g_array_set_size(plot->contours, 0);
        for (int index = 100; index > 0; index -= steps[i])
            add_contour(plot, index);
    }
}

static void add_line(GArray *lines, const struct plot *plot, struct point from, struct point to)
{
    struct segment line = {pixel_of(plot, from), pixel_of(plot, to)};
    g_array_append_val(lines, line);
}

/* The front, the whiskers and the level part of each contour would strike a label out. */
static GArray *lines_to_avoid(const struct plot *plot)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(struct segment));
    for (guint i = 1; i < plot->front->len; i++) {
        const struct point *to = &g_array_index(plot->front, struct point, i);
        add_line(lines, plot, to[-1], *to);
        add_line(lines, plot, to[-1], *to); /* the darkest line counts double */
    }
    list_each (const struct series, series, plot->chart->series)
        add_line(lines, plot, whisker_of(series).from, whisker_of(series).to);
    for (guint i = 0; i < plot->contours->len; i++) {
        const struct contour *contour = &g_array_index(plot->contours, struct contour, i);
        const struct point *last = &contour->points[contour->count - 1], *first = last;
        while (first > contour->points && first[-1].y == last->y)
            first--;
        add_line(lines, plot, *first, *last);
    }
    return lines;
}

static const char *text_of(const struct series *series)
{
    return text_format("%s%s", series->label, series->is_coarse ? "*" : "");
}

static bool place_labels(const struct plot *plot, struct label *labels)
{
    const GPtrArray *series = plot->chart->series;
    for (guint i = 0; i < series->len; i++)
        labels[i] = (struct label){.point = pixel_of(plot, value_of(series->pdata[i])),
                                   .width = label_width(text_of(series->pdata[i]), PAGE_FONT) +
                                            2 * PAGE_LABEL_PAD,
                                   .height = LABEL_HEIGHT};
    g_autoptr(GArray) lines = lines_to_avoid(plot);
    /* The bottom strip is for the contours' own labels. */
    struct box frame = {2, 2, plot->width - 2, plot->height - PAGE_LINE};
    return labels_place(labels, series->len, frame, lines);
}

static void write_points(const struct plot *plot, const struct label *labels, struct page *page)
{
    const struct chart *chart = plot->chart;
    GString *points = figure_table(chart->figure, "points",
                                   "Kops, util, Kops low, Kops high, colour, resident, on the "
                                   "front, allocator");
    for (guint i = 0; i < chart->series->len; i++) {
        const struct series *series = chart->series->pdata[i];
        const struct entry *entry = series->entry;
        struct segment whisker = whisker_of(series);
        g_string_append_printf(points, "%g\t%g\t%g\t%g\t0x%06x\t%d\t%d\t%s\n", entry->kops,
                               whisker.from.y, pow(10, whisker.from.x), pow(10, whisker.to.x),
                               series->colour, entry_is_resident(entry), is_on_front(chart, series),
                               gnuplot_text(series->label));

        page_label(page, LEFT, &labels[i], series->colour, text_of(series));
    }
}

static void write_line(GString *table, const struct point *points, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (i == 0 || i + 1 == count || points[i - 1].y != points[i + 1].y)
            g_string_append_printf(table, "%g\t%g\n", pow(10, points[i].x), points[i].y);
    g_string_append_c(table, '\n');
}

/* A contour is labelled where it leaves the plot: beside the right edge or above the bottom one. */
static void write_contours(const struct plot *plot, struct page *page)
{
    GString *table = figure_table(plot->chart->figure, "contours", "Kops, util");
    struct point previous = {INFINITY, INFINITY};
    for (guint i = 0; i < plot->contours->len; i++) {
        const struct contour *contour = &g_array_index(plot->contours, struct contour, i);
        struct point end = pixel_of(plot, contour->points[contour->count - 1]);
        const char *text = text_format(end.x > plot->width - 1 ? "index %d" : "%d", contour->index);
        end.y = fmin(end.y, plot->height - PAGE_LINE / 2.0);
        if (fabs(end.x - previous.x) < label_width(text, PAGE_FONT) &&
            fabs(end.y - previous.y) < LABEL_HEIGHT)
            continue;
        previous = end;
        g_string_append_printf(table, "# index %d\n", contour->index);
        write_line(table, contour->points, contour->count);
        page_text(page, LEFT + end.x + 5, page->y + end.y, STYLE_NOTE, text);
    }
}

static void write_key(const struct plot *plot, struct page *page)
{
    const char *family = NULL;
    list_each (const struct series, series, plot->chart->series) {
        if (g_strcmp0(series->family, family) != 0)
            page_key(page, entry_is_resident(series->entry) ? MARK_OPEN_DIAMOND : MARK_DOT,
                     series->colour, series->family);
        family = series->family;
    }
    if (plot->front->len)
        page_key(page, MARK_LINE, FRONT_COLOUR, "Pareto front (simulated heap)");
    page->y += 8;
}

static void write_axes(const struct plot *plot, struct page *page)
{
    struct figure *figure = plot->chart->figure;
    figure_set(figure, "left", LEFT);
    figure_set(figure, "top", page->y);
    figure_set(figure, "plot_width", plot->width);
    figure_set(figure, "plot_height", plot->height);
    figure_set(figure, "kops_low", pow(10, plot->low.x));
    figure_set(figure, "kops_high", pow(10, plot->high.x));
    figure_set(figure, "util_low", plot->low.y);
    figure_set(figure, "util_high", plot->high.y);
    page->y += plot->height + FOOT;
}

void chart_pareto(const struct chart *chart)
{
    g_autoptr(GArray) front = g_array_new(FALSE, FALSE, sizeof(struct point));
    g_autoptr(GArray) contours = g_array_new(FALSE, FALSE, sizeof(struct contour));
    g_autofree struct label *labels = g_new(struct label, chart->series->len);
    struct plot plot = {.chart = chart, .front = front, .contours = contours};
    choose_ranges(&plot);
    find_front(&plot);
    find_contours(&plot);
    /* The plot grows with the number of labels, and then until they all fit. */
    double width = fmax(576, 170 * sqrt(chart->series->len));
    do {
        plot.width = round(width);
        plot.height = round(width * 0.64);
        width *= 1.25;
    } while (!place_labels(&plot, labels));

    struct page page =
        chart_begin(chart, LEFT + plot.width + RIGHT, "Utilization against throughput");
    write_key(&plot, &page);
    write_points(&plot, labels, &page);
    write_line(figure_table(chart->figure, "front", "Kops, util"), (struct point *)front->data,
               front->len);
    write_contours(&plot, &page);
    write_axes(&plot, &page);
    page_note(&page,
              text_format("Up and to the right is better. Whiskers: 95%% intervals of "
                          "throughput.%s",
                          contours->len ? " Dashed, numbered lines: equal perf index." : ""));
    chart_end(chart, &page, true);
}
