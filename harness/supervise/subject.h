/* subject.h - one allocator on one trace, and how long it may take. */
#pragma once
#include "plugin/plugin.h"
#include "plugin/terms.h"

struct subject {
    const struct plugin *plugin;
    const struct trace *trace;
    const struct terms *terms;
    uint64_t pool_bytes; /* for a pool allocator; 0: those of the terms, or else any that serve */
};

static inline struct subject subject_of(const struct plugin *plugin, const struct trace *trace,
                                        const struct terms *terms)
{
    return (struct subject){plugin, trace, terms, 0};
}

static inline bool subject_has_pool(struct subject subject)
{
    return subject.plugin->interface->basis == BASIS_POOL;
}

/* Whether its payload pass follows the trace's threads, times and written sizes. */
static inline bool subject_is_cold(struct subject subject)
{
    return subject.plugin->interface->basis == BASIS_RESIDENT && trace_format(subject.trace) == 2;
}

struct time_limits {
    double pass_secs;    /* for one pass over the trace */
    double request_secs; /* for one request that is not huge */
};

static inline struct time_limits time_limits_of(const struct terms *terms)
{
    return (struct time_limits){.pass_secs = terms_timeout(terms), .request_secs = 3};
}
