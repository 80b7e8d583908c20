/* table.h - rows of text, laid out for a terminal, Markdown or HTML. Cells stay text in each. */
#pragma once
#include <glib.h>

struct table {
    const char *title; /* for a page; or NULL */
    const char *align; /* 'l' or 'r' for each column */
    GPtrArray *cells;  /* row by row, the headings first */
};

/* table_new("lr", "name", "Kops"). A column with nothing under its heading is not shown. */
#define table_new(align, ...) table_new_with(align, (const char *[]){__VA_ARGS__})
#define table_add(table, ...) table_add_row(table, (const char *[]){__VA_ARGS__})
struct table *table_new_with(const char *align, const char *const *headings);
void table_add_row(struct table *table, const char *const *cells);

/* Each appends the table to `out` and frees it. */
void table_as_text(struct table *table, GString *out);
void table_as_markdown(struct table *table, GString *out);
void table_as_html(struct table *table, GString *out);

/* Text in which Markdown finds no markup. */
const char *markdown_escape(const char *text);

/* Cells for numbers: "-" for what was not measured. */
const char *cell_percent(double share);
const char *cell_whole(double number);
