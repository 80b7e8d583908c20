/* generate.h - synthetic traces. The same pattern, parameters and seed give the same trace. */
#pragma once
#include "trace/trace.h"

/* `settings` are NULL-terminated "name=value" words that override the pattern's defaults. Ids count
 * up from 0, and every block is freed. */
struct trace *trace_generate(const char *name, const char *const *settings, uint64_t seed,
                             GError **error);

/* Appends every pattern with its parameters and their defaults, for --help. */
void trace_describe_patterns(GString *text);
