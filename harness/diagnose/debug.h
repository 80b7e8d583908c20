/* debug.h - replays a trace under gdb, and stops in the allocator just before one request. */
#pragma once
#include "measure/plan.h"

/* `where` is "REQUEST" or "init", with ":2" after it for the second pass. The plan must have one
 * allocator and one trace. */
bool debug_stop_at(const struct plan *plan, const char *where, GError **error);
