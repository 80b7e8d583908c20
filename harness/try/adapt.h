/* adapt.h - fits a lab allocator to serve a real program. */
#pragma once
#include "plugin/plugin.h"

/* Returns the library, and sets the usage's `adapter`. Or else returns NULL, and sets either the
 * error, for what cannot be adapted, or the usage's `failure`, for an allocator that is at fault.
 */
const char *adapt(const struct plugin *plugin, struct usage *usage, GError **error);
