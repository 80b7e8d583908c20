#include "report/table.h"
#include "util/text.h"
#include <math.h>
#include <string.h>

struct table *table_new_with(const char *align, const char *const *headings)
{
    struct table *table = g_new(struct table, 1);
    *table = (struct table){.align = align, .cells = g_ptr_array_new()};
    table_add_row(table, headings);
    return table;
}

void table_add_row(struct table *table, const char *const *cells)
{
    for (size_t i = 0; table->align[i]; i++)
        g_ptr_array_add(table->cells, (void *)text_copy(cells[i]));
}

static int display_width(const char *text)
{
    int width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar c = g_utf8_get_char(text);
        width += g_unichar_iszerowidth(c) ? 0 : 1 + g_unichar_iswide(c);
    }
    return width;
}

/* 0 for a column that is not shown. */
static int column_width(const struct table *table, size_t column)
{
    size_t columns = strlen(table->align);
    int width = 0;
    for (size_t i = columns + column; i < table->cells->len; i += columns)
        width = MAX(width, display_width(table->cells->pdata[i]));
    return width ? MAX(width, display_width(table->cells->pdata[column])) : 0;
}

struct cell_view {
    const char *text;
    size_t row;
    int padding;
    bool is_right;
};

static void render(struct table *table, GString *out, void (*cell)(GString *, struct cell_view),
                   void (*end_row)(GString *, size_t row))
{
    size_t columns = strlen(table->align);
    g_autofree int *widths = g_new(int, columns);
    for (size_t column = 0; column < columns; column++)
        widths[column] = column_width(table, column);
    for (size_t row = 0; row < table->cells->len / columns; row++) {
        for (size_t column = 0; column < columns; column++) {
            const char *text = table->cells->pdata[row * columns + column];
            if (widths[column])
                cell(out, (struct cell_view){text, row, widths[column] - display_width(text),
                                             table->align[column] == 'r'});
        }
        end_row(out, row);
    }
    g_ptr_array_unref(table->cells);
    g_free(table);
}

static void text_cell(GString *out, struct cell_view cell)
{
    g_string_append_printf(out, "%*s%s%*s  ", cell.is_right ? cell.padding : 0, "", cell.text,
                           cell.is_right ? 0 : cell.padding, "");
}

static void text_end_row(GString *out, size_t row)
{
    (void)row;
    while (out->len && out->str[out->len - 1] == ' ')
        g_string_truncate(out, out->len - 1);
    g_string_append_c(out, '\n');
}

void table_as_text(struct table *table, GString *out)
{
    render(table, out, text_cell, text_end_row);
}

const char *markdown_escape(const char *text)
{
    GString *escaped = g_string_new(NULL);
    for (; *text; text++) {
        if (strchr("\\`*_[]<>|&~$#@!", *text))
            g_string_append_c(escaped, '\\');
        g_string_append_c(escaped, *text == '\n' ? ' ' : *text);
    }
    return text_take(g_string_free(escaped, FALSE));
}

static void markdown_cell(GString *out, struct cell_view cell)
{
    g_string_append_printf(out, "| %s ", markdown_escape(cell.text));
}

static void markdown_end_row(GString *out, size_t row)
{
    (void)row;
    g_string_append(out, "|\n");
}

void table_as_markdown(struct table *table, GString *out)
{
    size_t columns = strlen(table->align), start = out->len;
    g_autoptr(GString) rule = g_string_new(NULL);
    for (size_t column = 0; column < columns; column++)
        if (column_width(table, column))
            g_string_append(rule, table->align[column] == 'r' ? "|--:" : "|---");
    render(table, out, markdown_cell, markdown_end_row);
    g_string_insert(out, strchr(out->str + start, '\n') + 1 - out->str,
                    g_string_append(rule, "|\n")->str);
}

static void html_cell(GString *out, struct cell_view cell)
{
    const char *tag = cell.row ? "td" : "th";
    g_string_append_printf(out, "%s<%s%s>%s</%s>", out->str[out->len - 1] == '\n' ? "<tr>" : "",
                           tag, cell.is_right ? " class=\"r\"" : "",
                           text_take(g_markup_escape_text(cell.text, -1)), tag);
}

static void html_end_row(GString *out, size_t row)
{
    (void)row;
    g_string_append(out, "</tr>\n");
}

void table_as_html(struct table *table, GString *out)
{
    g_string_append(out, "<div class=\"table\"><table>\n");
    render(table, out, html_cell, html_end_row);
    g_string_append(out, "</table></div>\n");
}

const char *cell_percent(double share)
{
    return isnan(share) ? "-" : text_format("%.1f%%", 100 * share);
}

const char *cell_whole(double number)
{
    if (!(number >= 0 && number < 0x1p63))
        return "-";
    return number < 10 && number != floor(number) ? text_format("%.2g", number)
                                                  : text_count((uint64_t)llround(number));
}
