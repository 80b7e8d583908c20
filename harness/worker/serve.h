/* serve.h - a pass that shows only whether the trace is served, and in how many steps. */
#pragma once
#include "worker/protocol.h"
#include <stddef.h>

void serve_pass(const struct op *ops);

/* memcpy or memmove was called at `site`. */
void serve_note_copy(size_t bytes, const void *site);
