/* save.h - writes a recording's traces, and lists them on stderr with all that was not recorded. */
#pragma once
#include "record/record.h"

/* The top process goes to `path`: the last program that it ran, if it called exec. Every other heap
 * goes beside it. Fails, leaving `path` as it was, if the top process has no trace. */
bool recording_save(const struct recording *recording, const char *path, GError **error);
