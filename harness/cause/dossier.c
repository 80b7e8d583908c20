#include "cause/dossier.h"
#include "trace/write.h"
#include "util/list.h"
#include "util/text.h"
#include <inttypes.h>

enum { MAX_SUSPECTS = 3, NEAR_LINES = 1 };

struct span dossier_span(const struct dossier *dossier, uint32_t moment)
{
    const struct access *accesses = dossier->seen->accesses;
    struct span span = {moment, moment};
    while (span.first && accesses[span.first - 1].kind != ACCESS_RETURN)
        span.first--;
    while (span.end < dossier->seen->count && accesses[span.end].kind != ACCESS_RETURN)
        span.end++;
    return span;
}

void dossier_name(struct dossier *dossier, const struct place *place, uint32_t op,
                  const char *message)
{
    if (!place || !place->line || dossier->named->len == MAX_SUSPECTS)
        return;
    for (guint i = 0; i < dossier->named->len; i++) {
        const struct place *other = &g_array_index(dossier->named, struct place, i);
        if (other->file == place->file && labs((long)other->line - (long)place->line) <= NEAR_LINES)
            return;
    }
    struct suspect suspect = {g_strdup(place_text(place)),
                              *place->function
                                  ? g_strdup_printf("in %s: %s", place->function, message)
                                  : g_strdup(message),
                              op == ACCESS_IN_INIT ? -1 : (int64_t)op};
    list_add(dossier->fault->suspects, g_memdup2(&suspect, sizeof suspect));
    g_array_append_vals(dossier->named, place, 1);
}

void dossier_name_access(struct dossier *dossier, uint32_t access, const char *message)
{
    const struct access *at = access == NO_ACCESS ? NULL : &dossier->seen->accesses[access];
    if (at)
        dossier_name(dossier, source_frame(dossier->source, at, 0), at->op, message);
}

void dossier_name_caller(struct dossier *dossier, uint32_t access)
{
    const struct access *at = access == NO_ACCESS ? NULL : &dossier->seen->accesses[access];
    const struct place *inner = at ? source_frame(dossier->source, at, 0) : NULL;
    if (inner)
        dossier_name(dossier, source_frame(dossier->source, at, 1), at->op,
                     text_format("it called %s for that", inner->function));
}

const char *dossier_address(const struct dossier *dossier, uint64_t address)
{
    int64_t offset = (int64_t)(address - dossier->seen->heap_base);
    if (address_is_static(dossier->seen, address))
        return "a static variable";
    return offset > -(1 << 16) && offset < (int64_t)1 << 32 &&
                   offset < (int64_t)dossier->seen->heap_bytes + (1 << 20)
               ? text_format("heap%+" PRId64, offset)
               : text_format("0x%" PRIx64, address);
}

const char *dossier_writer(const struct dossier *dossier, uint32_t access, uint32_t op)
{
    const struct access *at = &dossier->seen->accesses[access];
    const struct place *place = source_frame(dossier->source, at, 0);
    const char *when =
        at->op == ACCESS_IN_INIT ? ", during mm_init" : text_format(", request %" PRIu32, at->op);
    return text_format("%s%s",
                       place ? text_format("%s, in %s", place_text(place), place->function)
                             : "an unknown line",
                       at->op == op ? "" : when);
}

const char *dossier_request(const struct dossier *dossier, uint32_t op)
{
    if (op == ACCESS_IN_INIT)
        return "mm_init";
    g_autoptr(GString) text = g_string_new(NULL);
    trace_append_request(text, trace_request(dossier->image->trace, op));
    return text_format("request %" PRIu32 " (\"%s\")", op, g_strchomp(text->str));
}
