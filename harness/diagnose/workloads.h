/* workloads.h - traces to hunt for faults with, kept within what an allocator has promised. */
#pragma once
#include "measure/plan.h"

/* Appends seeded traces with what the lab's lack: realloc of many blocks both ways, tiny and huge
 * sizes, and the edge cases of the edition's contract. Small ones come first. */
void workloads_add_seeded(const struct plan *plan, const struct plugin *plugin, uint64_t seed,
                          GPtrArray *traces);

/* Appends the bundled suites other than `lab`, less any trace that cannot fit the heap. */
bool workloads_add_suites(const struct plan *plan, const struct plugin *plugin, GPtrArray *traces,
                          GError **error);
