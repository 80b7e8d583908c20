/* build.h - makes a plugin ready for a worker: compiles a source, and inspects the library. */
#pragma once
#include "plugin/compile.h"
#include "plugin/plugin.h"

/* For all but a system allocator, whose library only a worker can find. `edition` gives the
 * prototypes where nothing else does. A source that does not compile is no error: it sets
 * `build_error`. With that set already, nothing is done. */
bool plugin_build(struct plugin *plugin, const struct edition *edition, GError **error);

/* A copy of a built plugin, with another library. NULL if it has no source or does not build so,
 * which is no error. `warnings` may be NULL; free what it gets. */
struct plugin *plugin_rebuild(const struct plugin *plugin, enum purpose purpose, char **warnings,
                              GError **error);

enum adapter { ADAPTER_HEADED, ADAPTER_PLAIN }; /* as in harness/adapter/blocks_*.c */

/* The library in which a source or bundled allocator, already built at 64 bit, is malloc. */
const char *plugin_adapt(const struct plugin *plugin, enum adapter adapter, GError **error);
