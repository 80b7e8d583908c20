/* pictures.h - a heap's history as two pictures, whose size does not depend on the trace's. */
#pragma once
#include "explain/account.h"

/* Writes timeline and heapmap, each as .svg and .png. */
bool pictures_draw(const struct account *account, const struct trace *trace,
                   const struct placed *steps, const char *folder, GError **error);

/* heap.html, which opens at the peak. */
bool pictures_write_page(const struct account *account, const struct trace *trace,
                         const struct survey *survey, const char *folder, GError **error);
