#include "explain/residence_view.h"
#include "report/chart_page.h"
#include "report/program_view.h"
#include "report/table.h"
#include "util/list.h"
#include "util/text.h"
#include <math.h>

enum { SHOWN_STEPS = 10, SHOWN_THREADS = 10, BAR_COLUMNS = 50 };
#define MIB 1048576.0

static const char *size_of(int64_t bytes) { return text_size((uint64_t)bytes); }
static const char *mib_of(int64_t bytes) { return program_amount(PEAK_MEMORY, (double)bytes); }

static const char *tell_peak(const struct residence *residence)
{
    int64_t grown = residence->peak_rss_bytes - residence->startup_bytes;
    int64_t spare = grown - residence->most_live_bytes, apart = 0;
    list_each (const struct tenant, tenant, residence->threads)
        apart += MIN(tenant->most_live_bytes, tenant->added_bytes);
    if (spare < MAX(grown / 5, 1 << 20))
        return text_format("Up to %s are live at once, so another allocator has little to save.",
                           size_of(residence->most_live_bytes));
    if (apart - residence->most_live_bytes > spare / 2)
        return text_format("At most %s are live at once, but the threads' own high-water marks add "
                           "up to %s: what one frees, the others do not use. Try fewer arenas, "
                           "with --settings.",
                           size_of(residence->most_live_bytes), size_of(apart));
    return text_format("At most %s are live at once. The other %s are headers, rounding, caches "
                       "and gaps between blocks; --system --settings shows who needs less.",
                       size_of(residence->most_live_bytes), size_of(spare));
}

const char *residence_summarize(const struct residence *residence, const struct trace *trace)
{
    if (trace->merged_threads > 1)
        return text_format(
            "The program had %u threads, and these are the figures of one. Record it again.",
            trace->merged_threads);
    int64_t kept = residence->end_bytes - residence->startup_bytes - residence->end_live_bytes;
    if (kept < MAX(residence->end_bytes / 2, 1 << 20))
        return tell_peak(residence);
    return text_format("%s At the end it still holds %s that are not live.", tell_peak(residence),
                       size_of(kept));
}

static const char *bar(const struct residence *residence, struct moment moment)
{
    double scale = BAR_COLUMNS / (double)residence->peak_rss_bytes;
    size_t length = (size_t)lround(scale * (double)moment.rss_bytes);
    size_t live = (size_t)lround(scale * (double)MIN(moment.live_bytes, moment.rss_bytes));
    return text_take(memset(g_strnfill(length, '.'), '#', live));
}

static struct table *timeline_table(const struct residence *residence)
{
    struct table *table = table_new("rrrrl", "up to s", "requests", "live MiB", "resident MiB", "");
    guint count = residence->timeline->len, rows = MIN(count, SHOWN_STEPS);
    for (guint row = 0, i = 0; row < rows; row++) {
        struct moment most = {0};
        for (; i < (row + 1) * count / rows; i++) {
            const struct moment *moment = residence->timeline->pdata[i];
            most = (struct moment){.secs = moment->secs,
                                   .op = moment->op,
                                   .live_bytes = MAX(most.live_bytes, moment->live_bytes),
                                   .rss_bytes = MAX(most.rss_bytes, moment->rss_bytes)};
        }
        table_add(table, isnan(most.secs) ? "" : text_format("%.3f", most.secs),
                  text_count((uint64_t)most.op), mib_of(most.live_bytes), mib_of(most.rss_bytes),
                  bar(residence, most));
    }
    return table;
}

static struct table *threads_table(const struct residence *residence)
{
    struct table *table = table_new("lrrrrr", "thread", "requests", "most live MiB",
                                    "live at the peak", "resident added", "freed by others");
    struct tenant rest = {0};
    guint count = residence->threads->len,
          shown = count > SHOWN_THREADS + 1 ? SHOWN_THREADS : count;
    for (guint i = 0; i < count; i++) {
        const struct tenant *tenant = residence->threads->pdata[i];
        if (i < shown) {
            table_add(table, text_count((uint64_t)tenant->thread),
                      text_count((uint64_t)tenant->requests), mib_of(tenant->most_live_bytes),
                      mib_of(tenant->live_bytes), mib_of(tenant->added_bytes),
                      cell_percent(tenant->foreign_share));
        } else {
            rest.requests += tenant->requests;
            rest.live_bytes += tenant->live_bytes;
            rest.added_bytes += tenant->added_bytes;
        }
    }
    if (shown < count)
        table_add(table, text_format("%s more", text_count(count - shown)),
                  text_count((uint64_t)rest.requests), "", mib_of(rest.live_bytes),
                  mib_of(rest.added_bytes), "");
    return table;
}

void residence_as_text(const struct residence *residence, GString *out)
{
    g_string_append_printf(
        out, "%s on %s: %s resident at the peak, %s of it live (request %s%s).\n\n",
        residence->allocator, residence->trace, size_of(residence->peak_rss_bytes),
        size_of(residence->peak_live_bytes), text_count((uint64_t)residence->peak_op),
        isnan(residence->peak_secs) ? "" : text_format(", %.3f s", residence->peak_secs));
    table_as_text(timeline_table(residence), out);
    if (residence->threads->len > 1)
        table_as_text(threads_table(residence), g_string_append_c(out, '\n'));
    g_string_append_printf(out,
                           "\nLive bytes (#) are those that were written. %s were resident before "
                           "the first request.\n\n%s\n",
                           size_of(residence->startup_bytes), residence->summary);
}

/* Each band is the sum up to it, so that the script can paint the tallest first. */
static void fill_table(const struct residence *residence, GString *table)
{
    bool is_timed = !isnan(residence->peak_secs);
    double start = 0;
    list_each (const struct moment, moment, residence->timeline) {
        const char *cells = text_format("%g", (double)moment->rss_bytes / MIB);
        for (int64_t i = 0, sum = 0; i <= RESIDENCE_BANDS; i++) {
            sum = i < RESIDENCE_BANDS ? sum + moment->band_bytes[i] : moment->live_bytes;
            cells = text_format("%s\t%g", cells, (double)sum / MIB);
        }
        double end = is_timed ? moment->secs : (double)moment->op;
        g_string_append_printf(table, "%.9g\t%s\n%.9g\t%s\n", start, cells, end, cells);
        start = end;
    }
}

static void add_key(const struct residence *residence, struct page *page)
{
    static const unsigned colours[RESIDENCE_BANDS + 2] = {0xdddddd, 0x0072b2, 0xd55e00, 0x009e73,
                                                          0xcc79a7, 0xe69f00, 0x56b4e9, 0x666666};
    guint count = residence->threads->len;
    for (guint i = 0; i < G_N_ELEMENTS(colours); i++)
        figure_set(page->figure, text_format("colour%u", i), colours[i]);
    page_key(page, MARK_SQUARE, colours[0], "resident, not live");
    for (guint i = 0; i < MIN(count, RESIDENCE_BANDS); i++) {
        const struct tenant *tenant = residence->threads->pdata[i];
        page_key(page, MARK_SQUARE, colours[1 + i],
                 count == 1 ? "live"
                            : text_format("thread %s", text_count((uint64_t)tenant->thread)));
    }
    if (count > RESIDENCE_BANDS)
        page_key(page, MARK_SQUARE, colours[RESIDENCE_BANDS + 1], "other threads");
}

bool residence_draw(const struct residence *residence, const char *folder, GError **error)
{
    enum { LEFT = 72, RIGHT = 30, WIDTH = 660, HEIGHT = 380, FOOT = 52 };
    g_autoptr(GPtrArray) figures = g_ptr_array_new_with_free_func((GDestroyNotify)figure_free);
    struct figure *figure = figure_new("resident", "resident.gp");
    list_add(figures, figure);
    fill_table(residence,
               figure_table(figure, "values",
                            "seconds or requests, resident MiB, live MiB summed thread by thread"));
    struct page page = page_begin(figure, LEFT + WIDTH + RIGHT, "Live bytes and resident memory",
                                  text_format("%s on %s", residence->allocator, residence->trace));
    add_key(residence, &page);
    page.y += PAGE_LINE;
    const struct moment *last = residence->timeline->pdata[residence->timeline->len - 1];
    figure_set(figure, "left", LEFT);
    figure_set(figure, "top", page.y);
    figure_set(figure, "plot_width", WIDTH);
    figure_set(figure, "plot_height", HEIGHT);
    figure_set(figure, "is_timed", !isnan(last->secs));
    figure_set(figure, "secs_high", isnan(last->secs) ? (double)last->op : last->secs);
    figure_set(figure, "mib_high", 1.06 * (double)residence->peak_rss_bytes / MIB);
    page.y += HEIGHT + FOOT;
    page_note(&page,
              "Colours are the written bytes of live blocks, by the thread that allocated them.");
    page_end(&page);
    return gnuplot_render(figures, folder, error);
}
