/* pools.h - the part of a run that is particular to allocators with a fixed amount of memory. */
#pragma once
#include "measure/run.h"

/* Before its check: gives the cell its smallest pool, if it needs one and none was chosen. */
void pools_size(struct cell *cell);

void pools_fill_row(const struct cell *cell);

/* Notes a lab allocator whose mm_init takes all the heap that it will ever have. Unless a course
 * scores it, it loses its utilization, which would say only how much that was. */
void pools_mark_fixed_heap(const struct run *run, guint allocator);
