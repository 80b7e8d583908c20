/* mirror.h - a copy of a source and its own headers, in the cache, with the spec's constants set.
 */
#pragma once
#include "plugin/plugin.h"

/* Sets the plugin's `mirror` and `macro_flags`. It fails on a name that setting would not affect.
 */
bool mirror_make(struct plugin *plugin, GError **error);

/* Where a file or folder, by its absolute path, is in the plugin's mirror; itself if there is none.
 */
const char *mirror_path(const struct plugin *plugin, const char *path);
