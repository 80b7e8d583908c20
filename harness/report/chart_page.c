#include "report/chart_page.h"
#include "report/label_text.h"

enum { NOTE_FONT = 11, NOTE_LINE = 15, KEY_LINE = 20, KEY_MARK = 20, KEY_GAP = 10 };

struct page page_begin(struct figure *figure, double width, const char *title, const char *subtitle)
{
    struct page page = {.figure = figure,
                        .width = width,
                        .y = PAGE_MARGIN + 20,
                        .key_x = width,
                        .text = figure_table(figure, "text", "x, y, style, text"),
                        .marks = figure_table(figure, "key", "x, y, mark, colour"),
                        .lines = figure_table(figure, "lines", "x1, y1, x2, y2, colour")};
    page_text(&page, PAGE_MARGIN, PAGE_MARGIN + 6, STYLE_TITLE, title);
    page_note(&page, subtitle);
    page.y += 6;
    return page;
}

void page_text(struct page *page, double x, double y, enum style style, const char *text)
{
    g_string_append_printf(page->text, "%.1f\t%.1f\t%d\t%s\n", x, y, style, gnuplot_text(text));
}

void page_line(struct page *page, double x1, double y1, double x2, double y2, unsigned colour)
{
    g_string_append_printf(page->lines, "%.1f\t%.1f\t%.1f\t%.1f\t0x%06x\n", x1, y1, x2, y2, colour);
}

/* Text is narrower than its box, so it is aligned at the edge that is nearest to its point. */
void page_label(struct page *page, double left, const struct label *label, unsigned colour,
                const char *text)
{
    double x =
        label->box.left + label->width / 2 - label->side * (label->width / 2 - PAGE_LABEL_PAD);
    page_text(page, left + x, page->y + label->box.top + label->height / 2,
              (enum style)(STYLE_CENTRE + label->side), text);
    if (label->has_leader)
        page_line(page, left + label->leader.from.x, page->y + label->leader.from.y,
                  left + label->leader.to.x, page->y + label->leader.to.y, colour);
}

void page_key(struct page *page, enum mark mark, unsigned colour, const char *text)
{
    double width = KEY_MARK + label_width(text, PAGE_FONT);
    if (page->key_x + width > page->width - PAGE_MARGIN) {
        page->key_x = PAGE_MARGIN;
        page->y += KEY_LINE;
    }
    double y = page->y - KEY_LINE / 2.0;
    g_string_append_printf(page->marks, "%.1f\t%.1f\t%d\t0x%06x\n", page->key_x + 8, y, mark,
                           colour);
    page_text(page, page->key_x + KEY_MARK, y, STYLE_LEFT, text);
    page->key_x += width + KEY_GAP;
}

void page_note(struct page *page, const char *text)
{
    double room = page->width - 2 * PAGE_MARGIN;
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    for (char **word = words; *word;) {
        g_autoptr(GString) line = g_string_new(label_shorten(*word++, NOTE_FONT, room));
        while (*word &&
               label_width(line->str, NOTE_FONT) + label_width(*word, NOTE_FONT) + NOTE_FONT < room)
            g_string_append_printf(line, " %s", *word++);
        page_text(page, PAGE_MARGIN, page->y + NOTE_LINE / 2.0, STYLE_NOTE, line->str);
        page->y += NOTE_LINE;
    }
    page->y += 2;
}

void page_end(struct page *page)
{
    figure_set(page->figure, "width", (int)page->width);
    figure_set(page->figure, "height", (int)page->y + PAGE_MARGIN - 6);
}
