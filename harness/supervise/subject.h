/* subject.h - one allocator on one trace, and how long it may take. */
#pragma once
#include "plugin/plugin.h"
#include "plugin/terms.h"

struct subject {
    const struct plugin *plugin;
    const struct trace *trace;
    const struct terms *terms;
};

struct time_limits {
    double pass_secs;    /* for one pass over the trace */
    double request_secs; /* for one request that is not huge */
};

static inline struct time_limits time_limits_of(const struct terms *terms)
{
    return (struct time_limits){.pass_secs = terms_timeout(terms), .request_secs = 3};
}
