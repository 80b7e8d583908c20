#include "grade/overview_charts.h"
#include "report/html.h"
#include "report/table.h"
#include "util/list.h"
#include "util/text.h"
#include <math.h>

enum { LEFT = 60, TOP = 20, WIDTH = 640, HEIGHT = 240, BINS = 20 };

/* Places are shares of the plot, from its lower left corner. */
static double across(double share) { return LEFT + share * WIDTH; }
static double up(double share) { return TOP + (1 - share) * HEIGHT; }

static void add_text(GString *out, double x, double y, const char *anchor, const char *text)
{
    html_add(out, text_format("<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">", x, y, anchor),
             text, "</text>");
}

static void add_line(GString *out, double x1, double y1, double x2, double y2, const char *colour)
{
    g_string_append_printf(out, "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"%s\"/>\n", across(x1),
                           up(y1), across(x2), up(y2), colour);
}

static void begin(GString *out, const char *x_label)
{
    g_string_append_printf(out,
                           "<div class=\"chart\"><svg role=\"img\" width=\"%d\" height=\"%d\" "
                           "font-size=\"12\" fill=\"#222\">\n",
                           LEFT + WIDTH + 40, TOP + HEIGHT + 44);
    add_line(out, 0, 0, 1, 0, "#777");
    add_text(out, across(0.5), up(0) + 38, "middle", x_label);
}

static void add_x_tick(GString *out, double share, const char *text)
{
    add_line(out, share, 0, share, -0.02, "#777");
    add_text(out, across(share), up(0) + 19, "middle", text);
}

void overview_chart_scores(const GArray *points, double full, GString *out)
{
    guint counts[BINS] = {0}, most = 1;
    for (guint i = 0; i < points->len; i++) {
        double bin = fmax(g_array_index(points, double, i) * BINS / full, 0);
        guint count = ++counts[(int)fmin(bin, BINS - 1)];
        most = MAX(most, count);
    }
    begin(out, "Points");
    for (int bin = 0; bin <= BINS; bin += 2)
        add_x_tick(out, (double)bin / BINS, text_format("%.4g", full * bin / BINS));
    for (int bin = 0; bin < BINS; bin++) {
        double left = (double)bin / BINS, height = (double)counts[bin] / most;
        if (!counts[bin])
            continue;
        g_string_append_printf(
            out, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%d\" height=\"%.1f\" fill=\"#0072b2\"/>\n",
            across(left) + 1, up(height), WIDTH / BINS - 2, height * HEIGHT);
        add_text(out, across(left + 0.5 / BINS), up(height) - 4, "middle", text_count(counts[bin]));
    }
    g_string_append(out, "</svg></div>\n");
}

/* Powers of ten. */
struct scale {
    double low, high;
};

static double share_of(struct scale scale, double kops)
{
    return (log10(kops) - scale.low) / (scale.high - scale.low);
}

static void add_axes(struct scale scale, double top_kops, GString *out)
{
    for (int percent = 0; percent <= 100; percent += 20) {
        add_line(out, 0, percent / 100.0, 1, percent / 100.0, "#0002");
        add_text(out, LEFT - 6, up(percent / 100.0) + 4, "end", text_format("%d%%", percent));
    }
    for (int power = (int)scale.low; power <= (int)scale.high; power++)
        add_x_tick(out, share_of(scale, pow(10, power)),
                   power < 0 ? text_format("%g", pow(10, power)) : cell_whole(pow(10, power)));
    double top = share_of(scale, top_kops);
    if (top > 0 && top < 1) {
        add_line(out, top, 0, top, 1, "#d55e00");
        add_text(out, across(top), TOP - 6, "middle", "all the points for speed");
    }
}

void overview_chart_tradeoff(const GPtrArray *entries, double top_kops, GString *out)
{
    struct scale scale = {INFINITY, -INFINITY};
    list_each (const struct entry, entry, entries)
        if (isfinite(entry->util * entry->kops))
            scale = (struct scale){fmin(scale.low, floor(log10(entry->kops))),
                                   fmax(scale.high, floor(log10(entry->kops)) + 1)};
    if (scale.low > scale.high)
        return;
    begin(g_string_append(out, "<h2>Utilization against Kops</h2>\n"),
          "Kops (log scale). Point at a dot for its name.");
    add_axes(scale, top_kops, out);
    list_each (const struct entry, entry, entries)
        if (isfinite(entry->util * entry->kops))
            html_add(
                out,
                text_format("<circle cx=\"%.1f\" cy=\"%.1f\" r=\"4\" fill=\"#0072b299\"><title>",
                            across(share_of(scale, entry->kops)), up(entry->util)),
                text_format("%s: %s, %s Kops", entry->name, cell_percent(entry->util),
                            cell_whole(entry->kops)),
                "</title></circle>");
    g_string_append(out, "</svg></div>\n");
}
