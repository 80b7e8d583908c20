/* presets.h - the settings for memory or speed that each production allocator's manual offers. */
#pragma once
#include "plugin/plugin.h"

/* A new plugin, not yet built, for each preset that the installed release of a built production
 * allocator has. The list does not own them. */
GPtrArray *presets_of(const struct plugin *plugin);
