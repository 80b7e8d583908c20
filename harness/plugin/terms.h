/* terms.h - what every allocator of a run is held to. */
#pragma once
#include "plugin/edition.h"
#include "trace/trace.h"

#define DEFAULT_TIMEOUT 30.0

struct terms {
    struct edition edition;

    /* What the user chose, which a command that repeats a fault needs too. */
    bool names_scoring;
    const char *course; /* or NULL */
    int64_t heap_limit; /* or -1 */
    int64_t pool_bytes; /* or -1 */
    double timeout;     /* or NAN */
};

/* The default edition, with nothing chosen. */
struct terms terms_default(void);

/* The heap that an allocator gets on this trace; 0 is all that a worker can reserve. */
uint64_t terms_heap_limit(const struct terms *terms, const struct trace *trace);

double terms_timeout(const struct terms *terms);

/* The options that choose them, each after a space. */
const char *terms_options(const struct terms *terms);
