/* job.h - what a worker is told about its allocator, trace and heap. */
#pragma once
#include "measure/plan.h"

/* The job for a checking run. Change what else is wanted before starting a worker on it. */
struct job job_for(const struct plan *plan, const struct plugin *plugin, const struct trace *trace);
