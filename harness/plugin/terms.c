#include "plugin/terms.h"
#include "util/text.h"
#include <inttypes.h>
#include <math.h>

struct terms terms_default(void)
{
    return (struct terms){.edition = edition_copy(edition_default()),
                          .heap_limit = -1,
                          .pool_bytes = -1,
                          .timeout = NAN};
}

uint64_t terms_heap_limit(const struct terms *terms, const struct trace *trace)
{
    if (terms->heap_limit > 0)
        return (uint64_t)terms->heap_limit;
    uint64_t limit = (uint64_t)terms->edition.scoring.heap_limit;
    return trace->has_heap_limit && trace->peak_bytes <= limit ? limit : 0;
}

double terms_timeout(const struct terms *terms)
{
    return isnan(terms->timeout) ? DEFAULT_TIMEOUT : terms->timeout;
}

const char *terms_options(const struct terms *terms)
{
    const char *options = "";
    if (terms->heap_limit > 0)
        options = text_format(" --heap-limit %" PRId64, terms->heap_limit);
    if (terms_timeout(terms) != DEFAULT_TIMEOUT)
        options = text_format("%s --timeout %g", options, terms->timeout);
    if (terms->course)
        options = text_format("%s --course %s", options, text_shell_word(terms->course));
    if (terms->names_scoring)
        options = text_format("%s --scoring %s", options, terms->edition.scoring.name);
    return options;
}
