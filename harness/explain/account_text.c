#include "explain/account_text.h"
#include "explain/losses.h"
#include "report/table.h"
#include "util/list.h"
#include "util/text.h"
#include <string.h>

enum { SHOWN_GROWTHS = 5, WIDTH = 96 };

#define COUNT(number) text_count((uint64_t)(number))
#define SIZE(bytes) text_size((uint64_t)(bytes))

#define SMALLER_TAGS                                                                               \
    "Try a smaller header, no footer on live blocks, or runs of small blocks with no tags."
#define SMALLER_STEPS                                                                              \
    "Try growing the heap by no more than a request lacks, counting a free last block."

static const struct wording {
    const char *label;
    const char *advice; /* NULL: it depends on why the free space went unused */
} wordings[PART_KINDS] = {
    [PART_PAYLOAD] = {"payload", ""},
    [PART_TAGS] = {"headers and footers", SMALLER_TAGS},
    [PART_PADDING] = {"padding in live blocks", "Try a smaller least block, finer size classes, "
                                                "and splitting off what a fit leaves over."},
    [PART_TABLES] = {"the allocator's own tables",
                     "Try smaller tables, or ones that grow on demand."},
    [PART_FREE] = {"free blocks", NULL},
    [PART_OVERHEAD] = {"tags and padding between live blocks", SMALLER_TAGS},
    [PART_HOLES] = {"holes between live blocks", NULL},
    [PART_TOP] = {"unused end of the heap", NULL},
    [PART_LATER_GROWTH] = {"growth after the peak", NULL},
};

static const char *sizes_of(const struct growth *growth)
{
    if (growth->min_size == growth->max_size)
        return COUNT(growth->min_size);
    return text_format("%s to %s", COUNT(growth->min_size), COUNT(growth->max_size));
}

static const char *explain_free_space(const struct account *account)
{
    if (!account->needless_growths->len)
        return "The heap grew only when too few bytes were free, but by more than was ever "
               "used. " SMALLER_STEPS;
    const struct growth *worst = account->needless_growths->pdata[0];
    const char *grew = text_format(
        "%s %s request%s for %s bytes grew the heap by %s although enough bytes were free.",
        COUNT(worst->count), op_name(worst->request), worst->count == 1 ? "" : "s", sizes_of(worst),
        SIZE(worst->grown_bytes));
    if (worst->request == OP_REALLOC && account->reallocs.moves > 0)
        return text_format(
            "%s A block that moves needs its old and its new place at once, and the place that it "
            "leaves is too small for its next size. Try growing a block where it is: into a free "
            "neighbour, or by extending the heap when the block is the last. Keep small blocks "
            "from landing just above it.",
            grew);
    if (account->holes.count > 0 && account->holes.typical_bytes < worst->max_size + 32)
        return text_format(
            "%s The free space is in %s between payloads, typically of %s bytes: too small "
            "for those requests, and kept from merging by the live blocks between them. Try "
            "keeping small and large blocks apart, such as by taking small ones from one end of a "
            "free block and large ones from the other.",
            grew, text_counted((uint64_t)account->holes.count, "gap"),
            COUNT(account->holes.typical_bytes));
    return text_format(
        "%s The gaps at the peak are large enough for them, so those were freed too late or passed "
        "over. Try merging free neighbours at once, searching every list that could "
        "hold a fit, and taking the best fit rather than the first.",
        grew);
}

const char *account_summarize(const struct account *account, unsigned trace_count)
{
    list_each (const struct part, part, account->parts) {
        if (part->kind != account->largest_loss)
            continue;
        const struct wording *wording = &wordings[part->kind];
        const char *loss =
            text_format("The largest loss is %s: %s of the %s.", wording->label,
                        cell_percent((double)part->bytes / (double)account->heap_bytes),
                        account->is_pool ? "pool" : "heap");
        if (account->is_pool)
            return text_format("%s %s", loss, account->shortage ? account->shortage : "");
        const char *among = trace_count > 1 ? text_format(", or up to %.1f as one of %u traces",
                                                          part->points_in_mean, trace_count)
                                            : "";
        return text_format("%s It costs %.1f index points on this trace alone%s. %s", loss,
                           part->index_points, among,
                           wording->advice ? wording->advice : explain_free_space(account));
    }
    return "Nothing is wasted.";
}

static void add_parts(const struct account *account, GString *out)
{
    g_string_append_printf(
        out, "\nThe heap at the peak (request %s, line %s; %s), %s:\n\n", COUNT(account->peak_op),
        COUNT(account->peak_line), text_counted((uint64_t)account->live_blocks, "live block"),
        account->basis == BY_WALKER ? "by its own walker" : "from block addresses");
    struct table *table = table_new("lrrr", "part", "bytes", "share", "index points");
    list_each (const struct part, part, account->parts)
        table_add(table, wordings[part->kind].label, COUNT(part->bytes),
                  cell_percent((double)part->bytes / (double)account->heap_bytes),
                  part->index_points >= 0 ? text_format("%.1f", part->index_points) : "");
    table_add(table, "heap", COUNT(account->heap_bytes), "100.0%", "");
    table_as_text(table, out);
    list_each (const struct stretch, block, account->sample) {
        if (block == account->sample->pdata[0])
            g_string_append_printf(out, "\nFrom heap+%s:", COUNT(block->offset));
        g_string_append_printf(out, " [%s live] %s unused", COUNT(block->size),
                               COUNT(block->gap_bytes));
    }
    g_string_append_c(out, '\n');
}

static void add_growths(const struct account *account, GString *out)
{
    int64_t needless = 0;
    list_each (const struct growth, growth, account->needless_growths)
        needless += growth->count;
    g_string_append_printf(out, "\n%s grew the heap, %s of them while enough bytes were free%s\n",
                           text_counted((uint64_t)account->growths, "request"), COUNT(needless),
                           needless ? ":\n" : ".");
    if (!needless)
        return;
    struct table *table =
        table_new("lrrrr", "request", "size", "times", "bytes grown", "first at line");
    for (guint i = 0; i < MIN(account->needless_growths->len, SHOWN_GROWTHS); i++) {
        const struct growth *growth = account->needless_growths->pdata[i];
        table_add(table, op_name(growth->request), sizes_of(growth), COUNT(growth->count),
                  COUNT(growth->grown_bytes), COUNT(growth->first_line));
    }
    table_as_text(table, out);
}

static void add_wrapped(const char *text, GString *out)
{
    while (strlen(text) > WIDTH) {
        const char *space = memrchr(text, ' ', WIDTH);
        if (!space)
            break;
        g_string_append_printf(out, "%.*s\n", (int)(space - text), text);
        text = space + 1;
    }
    g_string_append_printf(out, "%s\n", text);
}

void account_as_text(const struct account *account, GString *out)
{
    g_string_append_printf(out, "%s, %d bit, on %s: utilization %s.\n", account->allocator,
                           (int)account->bits, account->trace, cell_percent(account->util));
    if (account->filled) {
        add_wrapped(account->filled->message, out);
        g_string_append_printf(out, "What follows is of the %s before that one.\n",
                               text_counted((uint64_t)account->ops, "request"));
    }
    const struct loss *worst = account->ranking->len ? account->ranking->pdata[0] : NULL;
    bool is_slow = worst && worst->speed_points > worst->util_points;
    if (account->work && is_slow)
        effort_as_text(account->work, account->ops, out);
    add_parts(account, out);
    if (!account->is_pool)
        add_growths(account, out);
    if (account->reallocs.count)
        g_string_append_printf(out, "\nrealloc moved the block %s in %s, and copied %s.\n",
                               text_counted((uint64_t)account->reallocs.moves, "time"),
                               COUNT(account->reallocs.count),
                               SIZE(account->reallocs.copied_bytes));
    add_wrapped(account->summary, g_string_append_c(out, '\n'));
    if (account->work && !is_slow)
        effort_as_text(account->work, account->ops, out);
}
