/* page.h - the heap page of a shrunk trace, with each word and the line that wrote it. */
#pragma once
#include "cause/cause.h"

/* The heap.html beside a trace. */
const char *page_path_for(const char *trace_file);

/* `inquiry` has seen the fault on this trace. */
bool page_write(const struct inquiry *inquiry, struct subject subject, const struct fault *fault,
                const char *path, GError **error);
