/* residence_view.h - a residence in words, in tables and as a picture. */
#pragma once
#include "explain/residence.h"

/* Where the memory went, and what to try. */
const char *residence_summarize(const struct residence *residence, const struct trace *trace);

void residence_as_text(const struct residence *residence, GString *out);

/* Writes resident.svg and resident.png. */
bool residence_draw(const struct residence *residence, const char *folder, GError **error);
