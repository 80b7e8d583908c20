#include "explain/pictures.h"
#include "report/chart_page.h"
#include "report/heap_page.h"
#include "report/table.h"
#include "util/files.h"
#include "util/list.h"
#include "util/text.h"
#include <math.h>

enum { COLUMNS = 640, ROWS = 320, LEFT = 72, WIDTH = LEFT + COLUMNS + 32, AXIS_HEIGHT = 52 };
enum { BLUE = 0x0072b2, ORANGE = 0xe69f00 };

/* The live bytes in each of ROWS equal bands of the final heap. */
struct bands {
    double band_bytes, live[ROWS];
};

static void add_block(struct bands *bands, struct placed step, uint64_t size, double sign)
{
    double low = (double)step.offset / bands->band_bytes,
           high = low + (double)size / bands->band_bytes;
    for (int row = (int)fmin(low, ROWS); row < high && row < ROWS; row++)
        bands->live[row] += sign * (fmin(high, row + 1) - fmax(low, row));
}

/* A band is -1 above the heap's end, and else the percentage of it that is payload. */
static void add_column(GString *map, const struct bands *bands, uint64_t heap_bytes)
{
    for (int row = 0; row < ROWS; row++)
        g_string_append_printf(map, "%ld%c",
                               row * bands->band_bytes < (double)heap_bytes
                                   ? lround(ceil(100 * fabs(bands->live[row]) - 1e-4))
                                   : -1,
                               row + 1 < ROWS ? '\t' : '\n');
}

static void fill_tables(const struct account *account, const struct trace *trace,
                        const struct placed *steps, GString *line, GString *map)
{
    struct bands bands = {.band_bytes = (double)account->heap_bytes / ROWS};
    g_autofree uint32_t *last_op = g_new0(uint32_t, trace->slot_count); /* plus 1; 0 if none */
    uint64_t live = 0;
    uint32_t done = 0;
    for (uint64_t column = 1; column <= COLUMNS; column++) {
        uint64_t low = UINT64_MAX, high = 0;
        for (; (uint64_t)done * COLUMNS < (column - 1) * trace->op_count + 1 ||
               (uint64_t)(done + 1) * COLUMNS <= column * trace->op_count;
             done++) {
            const struct op *op = &trace->ops[done];
            uint32_t before = last_op[op->slot];
            uint64_t old_size = before ? trace->ops[before - 1].size : 0;
            add_block(&bands, steps[before ? before - 1 : 0], old_size, -1);
            add_block(&bands, steps[done], op->size, 1);
            last_op[op->slot] = done + 1;
            live += op->size - old_size;
            low = MIN(low, live);
            high = MAX(high, live);
        }
        g_string_append_printf(line, "%.1f\t%.0f\t%.0f\t%.0f\n",
                               (double)column * trace->op_count / COLUMNS, (double)MIN(low, live),
                               (double)MAX(high, live), (double)steps[done - 1].heap_bytes);
        add_column(map, &bands, steps[done - 1].heap_bytes);
    }
}

static void lay_out(struct figure *figure, const struct account *account, const char *title,
                    const char *blue, const char *orange, const char *note)
{
    struct page page = page_begin(figure, WIDTH, title,
                                  text_format("%s on %s: utilization %s", account->allocator,
                                              account->trace, cell_percent(account->util)));
    page_key(&page, MARK_SQUARE, BLUE, blue);
    page_key(&page, MARK_SQUARE, ORANGE, orange);
    page.y += PAGE_LINE;
    figure_set(figure, "left", LEFT);
    figure_set(figure, "top", page.y);
    figure_set(figure, "plot_width", COLUMNS);
    figure_set(figure, "plot_height", ROWS);
    figure_set(figure, "requests", (double)account->ops);
    figure_set(figure, "peak_request", (double)account->peak_op + 1);
    figure_set(figure, "heap_bytes", (double)account->heap_bytes);
    page.y += ROWS + AXIS_HEIGHT;
    page_note(&page, note);
    page_end(&page);
}

bool pictures_draw(const struct account *account, const struct trace *trace,
                   const struct placed *steps, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) figures = g_ptr_array_new_with_free_func((GDestroyNotify)figure_free);
    struct figure *timeline = figure_new("timeline", "timeline.gp"),
                  *map = figure_new("heapmap", "heapmap.gp");
    list_add(figures, timeline, map);
    fill_tables(account, trace, steps,
                figure_table(timeline, "values", "request\tleast live\tmost live\theap"),
                figure_table(map, "values",
                             "a row for each moment: percent live in each band of addresses"));
    lay_out(
        timeline, account, "Live bytes and heap size", "live bytes", "the rest of the heap",
        "The dashed line is the peak. Pale blue: live for part of the time that one pixel spans.");
    lay_out(map, account, "Heap map", "payload", "unused",
            "The dashed line is the peak. Purple: live blocks among gaps, and the bluer the more "
            "of them.");
    return gnuplot_render(figures, folder, error);
}

bool pictures_write_page(const struct account *account, const struct trace *trace,
                         const struct survey *survey, const char *folder, GError **error)
{
    g_autofree struct page_step *steps = g_new(struct page_step, trace->op_count);
    for (uint32_t i = 0; i < trace->op_count; i++)
        steps[i] = (struct page_step){survey->steps[i].offset, survey->steps[i].heap_bytes};
    uint64_t tags = (uint64_t)account->layout.tag_bytes;
    struct heap_page page = {
        .title = text_format("%s on %s: utilization %s", account->allocator, account->trace,
                             cell_percent(account->util)),
        .story =
            text_format("%s Overhead is drawn as the tightest blocks have it.", account->summary),
        .trace = trace,
        .steps = steps,
        .count = trace->op_count,
        .start = trace->peak_op,
        .failed = -1,
        .first_heap_bytes = survey->first_heap_bytes,
        .lead_bytes = tags >= 8 ? tags / 8 * 4 : tags,
        .tag_bytes = tags,
        .alignment = survey->alignment,
        .least_bytes = (uint64_t)account->layout.least_block};
    return heap_page_write(&page, path_join(folder, HEAP_PAGE_FILE), error);
}
