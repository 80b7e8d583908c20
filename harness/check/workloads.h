/* workloads.h - traces to hunt for faults with, kept within what an allocator has promised. */
#pragma once
#include "plugin/plugin.h"
#include "plugin/terms.h"

/* Each gives a list of traces, which are the caller's to free. */

/* Seeded traces with what the lab's lack: realloc of many blocks both ways, tiny and huge sizes,
 * and the edge cases of the edition's contract. Small ones come first. */
GPtrArray *workloads_seeded(const struct plugin *plugin, const struct terms *terms, uint64_t seed);

/* The bundled suites other than `lab`, less any trace that cannot fit the heap. */
GPtrArray *workloads_of_programs(const struct plugin *plugin, const struct terms *terms,
                                 GError **error);
