#include "report/chart.h"
#include "report/label_text.h"
#include "util/list.h"
#include "util/text.h"
#include <math.h>
#include <string.h>

enum { NAME_WIDTH = 200, SUBTITLE_PART_WIDTH = 400 };

/* Okabe and Ito's colours, then Paul Tol's: both sets stay apart for colour-blind readers. A
 * bundled family has the same one in every chart, and other families take turns with the rest. */
static const struct {
    const char *family;
    unsigned colour;
} bundled_colours[] = {{"implicit", 0xe69f00},
                       {"explicit", 0x56b4e9},
                       {"seglist", 0x009e73},
                       {"seglist_realloc", 0x0072b2},
                       {"quickfit", 0xd55e00}};
static const unsigned other_colours[] = {0xcc79a7, 0x332288, 0x999933, 0x882255, 0x44aa99};

const char *chart_name(const char *name) { return label_shorten(name, PAGE_FONT, NAME_WIDTH); }

static const char *label_of(const struct entry *entry)
{
    return text_format("%s%s", chart_name(entry->name),
                       entry_is_resident(entry) && !entry->usage ? " (resident)" : "");
}

const char *chart_kops(double kops)
{
    return kops >= 10 && kops < 1e12 ? text_count((uint64_t)llround(kops))
                                     : text_format("%.2g", kops);
}

static const char *family_of(const struct entry *entry)
{
    return entry_is_resident(entry) ? NULL : entry->family;
}

static unsigned colour_of(const char *family, size_t *others)
{
    if (!family)
        return CHART_GREY;
    for (size_t i = 0; i < G_N_ELEMENTS(bundled_colours); i++)
        if (strcmp(bundled_colours[i].family, family) == 0)
            return bundled_colours[i].colour;
    return other_colours[(*others)++ % G_N_ELEMENTS(other_colours)];
}

static struct series *series_new(const struct entry *entry, const char *label, const char *family,
                                 unsigned colour)
{
    struct series *series = g_new(struct series, 1);
    *series = (struct series){.entry = entry, .label = label, .family = family, .colour = colour};
    list_each (const struct row, row, entry->traces)
        series->is_coarse |= row->util_coarse;
    return series;
}

GPtrArray *chart_series(const struct results *results, bool (*has_value)(const struct entry *))
{
    g_autoptr(GPtrArray) families = g_ptr_array_new();
    list_each (const struct entry, entry, results->allocators)
        if (family_of(entry) && !list_has(families, entry->family))
            list_add(families, entry->family);
    g_ptr_array_add(families, NULL);

    GPtrArray *series = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) labels = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) family_labels = g_hash_table_new(g_str_hash, g_str_equal);
    size_t others = 0;
    for (guint i = 0; i < families->len; i++) {
        const char *family = families->pdata[i];
        const char *shown = text_distinct(family_labels, family ? chart_name(family) : "resident");
        unsigned colour = colour_of(family, &others);
        list_each (const struct entry, entry, results->allocators)
            if (g_strcmp0(family_of(entry), family) == 0 && entry->valid && has_value(entry))
                list_add(series,
                         series_new(entry, text_distinct(labels, label_of(entry)), shown, colour));
    }
    return series;
}

static const char *subtitle_part(const char *text)
{
    return label_shorten(text, PAGE_FONT, SUBTITLE_PART_WIDTH);
}

struct page chart_begin(const struct chart *chart, double width, const char *title)
{
    const struct results *results = chart->results;
    const char *cpu = results->machine.cpu;
    return page_begin(
        chart->figure, width, title,
        text_format("Suite: %s (%u trace%s) · Scoring: %s · CPU: %s", subtitle_part(results->suite),
                    results->traces->len, results->traces->len == 1 ? "" : "s",
                    subtitle_part(results->scoring.name), cpu ? subtitle_part(cpu) : "unknown"));
}

static bool is_drawn(const struct chart *chart, const struct entry *entry)
{
    list_each (const struct series, series, chart->series)
        if (series->entry == entry)
            return true;
    return false;
}

static void note_left_out(const struct chart *chart, struct page *page, bool valid, const char *why)
{
    g_autoptr(GString) names = g_string_new(NULL);
    list_each (const struct entry, entry, chart->results->allocators)
        if (entry->valid == valid && !is_drawn(chart, entry))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", label_of(entry));
    if (names->len)
        page_note(page, text_format("Left out, %s: %s.", why, names->str));
}

void chart_note_left_out(const struct chart *chart, struct page *page)
{
    note_left_out(chart, page, false,
                  chart->results->program && !chart->results->program->command ? "with no figures"
                                                                               : "after a fault");
    note_left_out(chart, page, true, text_format("with no %s", chart->measure));
}

void chart_end(const struct chart *chart, struct page *page, bool shows_util)
{
    guint resident = 0, coarse = 0;
    list_each (const struct series, series, chart->series) {
        resident += entry_is_resident(series->entry);
        coarse += series->is_coarse;
    }
    if (resident)
        page_note(page, "resident: a production allocator. Its utilization is by resident memory, "
                        "and it has no perf index.");
    if (resident && resident < chart->series->len)
        page_note(page, "The others run on a simulated heap, which makes no system calls and stays "
                        "warm; production allocators pay for both, align to 16 bytes and are "
                        "thread-safe.");
    if (coarse && shows_util)
        page_note(page, "* Coarse, or a mean with coarse parts: under a peak of 1 MiB, resident "
                        "memory is mostly page rounding.");
    chart_note_left_out(chart, page);
    page_end(page);
}
