/* gnuplot.h - turns a script from plot/ and its data into NAME.svg and NAME.png.
 *
 * A script gets its numbers as variables, from NAME.vars, and all else from tab-separated tables,
 * NAME.TABLE.dat. These files stay beside the pictures. Users' text goes only into tables, so
 * gnuplot never runs it. The script runs between plot/begin.gp and plot/end.gp, which need the
 * page that chart_page.h lays out. */
#pragma once
#include <glib.h>
#include <stdbool.h>

struct figure;

/* Fails, naming the package to install, unless gnuplot is on the PATH. */
bool gnuplot_require(GError **error);

/* `script` is a file in plot/. Names of figures, variables and tables are ours, never a user's. */
struct figure *figure_new(const char *name, const char *script);
void figure_free(struct figure *figure);

void figure_set(struct figure *figure, const char *variable, double value);

/* The table to append rows to, which the script reads as data("TABLE"). It belongs to the figure.
 * `columns` becomes its first line, a comment. */
GString *figure_table(struct figure *figure, const char *table, const char *columns);

/* One line of text as a cell, for `using X:Y:COLUMN with labels` to show as it is. */
const char *gnuplot_text(const char *text);

/* Draws a list of figures, in parallel, into `folder`, which is made if it is missing. Nothing
 * there is replaced until every picture is whole. */
bool gnuplot_render(const GPtrArray *figures, const char *folder, GError **error);

/* Removes the pictures and data that a figure of this name left in `folder`. */
void gnuplot_remove(const char *name, const char *folder);
