/* helpers.h - which of the other sources that a Makefile builds an allocator needs. */
#pragma once
#include "plugin/compile.h"

/* For a library that `job` has built: adds to `chosen` each candidate that defines something it
 * lacks, and builds it again with them. */
bool helpers_add(struct compilation *job, const GPtrArray *candidates, GPtrArray *chosen,
                 GError **error);
