/* preload.h - naming a library in LD_PRELOAD. */
#pragma once
#include <glib.h>

/* The variable splits at spaces and colons, so a path that has one goes by a link in the cache. The
 * result is interned. */
const char *preload_name(const char *path, GError **error);
