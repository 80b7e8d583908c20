/* html.h - a run as one page that needs no other file and no script. */
#pragma once
#include "model/results.h"
#include "util/output.h"

#define HTML_FILE "report.html"
extern const struct output_kind html_file;

/* `charts` names the SVG files in `folder` to take in. */
bool html_write(const struct results *results, const GPtrArray *charts, const char *folder,
                GError **error);

/* For other pages in the same style. The title is ours; `text` may be anyone's. */
void html_begin(GString *out, const char *title);
void html_add(GString *out, const char *open, const char *text, const char *close);
