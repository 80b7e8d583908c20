/* chart_page.h - what surrounds a plot: title, key, footnotes and other text at a fixed place.
 *
 * A page is filled from the top down, in the SVG's pixels from its top left corner. plot/end.gp
 * draws it, over the plot. */
#pragma once
#include "report/gnuplot.h"
#include "report/label_place.h"

enum { PAGE_MARGIN = 20, PAGE_FONT = 12, PAGE_LINE = 16, PAGE_LABEL_PAD = 2 };

/* The rows of the style table in plot/end.gp. The first three are aligned at that edge. */
enum style { STYLE_RIGHT, STYLE_CENTRE, STYLE_LEFT, STYLE_BOLD, STYLE_NOTE, STYLE_TITLE };

/* gnuplot's point types. */
enum mark { MARK_LINE = 0, MARK_SQUARE = 5, MARK_DOT = 7, MARK_OPEN_DIAMOND = 12 };

struct page {
    struct figure *figure;
    double width;
    double y;     /* how far down it is filled; add the plot's height to it */
    double key_x; /* where the key's last row ends */
    GString *text, *marks, *lines;
};

struct page page_begin(struct figure *figure, double width, const char *title,
                       const char *subtitle);

/* `y` is the middle of the line. */
void page_text(struct page *page, double x, double y, enum style style, const char *text);

void page_line(struct page *page, double x1, double y1, double x2, double y2, unsigned colour);

/* A placed label and its leader, in a plot that begins at `left` and at the page's `y`. */
void page_label(struct page *page, double left, const struct label *label, unsigned colour,
                const char *text);

/* Adds to the key, which goes between the subtitle and the plot. `colour` is 0xRRGGBB. */
void page_key(struct page *page, enum mark mark, unsigned colour, const char *text);

/* Adds a paragraph of small text. */
void page_note(struct page *page, const char *text);

void page_end(struct page *page);
