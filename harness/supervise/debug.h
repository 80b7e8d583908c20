/* debug.h - replays a trace under gdb, and stops in the allocator just before one request. */
#pragma once
#include "supervise/subject.h"

/* `where` is "REQUEST" or "init", with ":2" after it for the second pass. With `calls_checker`, the
 * allocator's heap checker runs after every request. */
bool debug_stop_at(struct subject subject, const char *where, bool calls_checker, GError **error);
