/* probe.h - what a lab's headers say. The C compiler reads them; no C is parsed by hand. */
#pragma once
#include "plugin/compile.h"
#include "plugin/object.h"

/* `like` has the lab's folders, flags and word size. */
struct object *probe_compile(struct compilation like, GError **error);

bool probe_has(const struct object *probe, const char *macro);

/* Of a macro that a scoring's field names, as that spells it; NAN if it is not defined. */
double probe_number(const struct object *probe, const char *spelling);

/* Of TRACEDIR, REF_DRIVER and the names of the throughput files; NULL if it is not defined. */
const char *probe_text(const struct object *probe, const char *macro);

/* DEFAULT_TRACEFILES, one a line. */
const char *probe_traces(const struct object *probe);

/* Each leaves its answer alone where the lab lacks the header. */
void probe_prototypes(const struct object *probe, bool *init_returns_bool, bool *sbrk_takes_int);
