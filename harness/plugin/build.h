/* build.h - makes a plugin ready for a worker: compiles a source, and inspects the library. */
#pragma once
#include "plugin/plugin.h"

/* For all but a system allocator, whose library only a worker can find. `edition` gives the
 * prototypes where nothing else does. A source that does not compile is no error: it sets
 * `build_error`. With that set already, nothing is done. */
bool plugin_build(struct plugin *plugin, const struct edition *edition, GError **error);
