/* manifest.h - remembers a build's cache key beside all the files that went into it, so that an
 * unchanged source needs no run of the preprocessor. */
#pragma once
#include <glib.h>
#include <stdint.h>

/* The key that was noted for `build` (any text that names the source, compiler and flags), if every
 * file is as it was; or NULL. */
const char *manifest_recall(const char *build);

/* `files` are the source, all that it included and any folders that it searched, as the
 * preprocessor began to read them at `since_ns` of the real-time clock. Nothing is noted if one has
 * changed since. */
void manifest_note(const char *build, const GPtrArray *files, uint64_t since_ns, const char *key);
