/* library.h - what is learnt of an allocator by loading it in a worker, and calling nothing. */
#pragma once
#include "plugin/plugin.h"

/* The file that serves a production allocator here, interned; or NULL if it is not installed. */
const char *library_find(const struct catalog_item *item, int bits);

/* The five strings of its `team`. False if it has none, or does not load. */
bool library_team(const struct plugin *plugin, const char *team[5]);
