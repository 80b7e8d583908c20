/* import.h - reads a trace from another tool's log, or from a trace file. */
#pragma once
#include "trace/trace.h"

#define IMPORT_FORMATS "trace, mtrace or valgrind"

/* `format_name` is one of IMPORT_FORMATS, or NULL to tell by the first lines; a pipe is then taken
 * to hold a trace. Appends to `losses` a line for each thing that the log cannot say or that is
 * left out. Returns NULL and sets `error` to "PATH:LINE: reason" at the first bad line. */
struct trace *trace_import(const char *path, const char *format_name, GString *losses,
                           GError **error);

/* Prints each line on stderr. */
void import_note_losses(const GString *losses);
