/* work.h - counts the steps of each valid allocator that has a source. */
#pragma once
#include "measure/run.h"

void work_count(const struct run *run);
