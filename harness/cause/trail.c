#include "cause/trail.h"
#include "cause/blame.h"
#include "util/text.h"
#include <inttypes.h>
#include <string.h>

enum { LINK_BYTES = 16 }; /* at the start of a free block */

#define GUESS "\n  No rule was seen to break before that, so the suspects are a guess."

/* Where the block was before the request. */
static struct payload old_payload(const struct dossier *dossier, struct span request)
{
    const struct op *ops = dossier->image->trace->ops;
    const struct access *accesses = dossier->seen->accesses;
    uint32_t slot = ops[accesses[request.end].op].slot;
    for (const struct access *at = accesses + request.first; at-- > accesses;)
        if (at->kind == ACCESS_RETURN && at->op != ACCESS_IN_INIT && ops[at->op].slot == slot)
            return (struct payload){at->address, ops[at->op].size, at->op};
    return (struct payload){0};
}

const char *trail_of_realloc(struct dossier *dossier)
{
    const struct access *accesses = dossier->seen->accesses;
    struct span request = dossier_span(dossier, dossier->seen->count - 1);
    if (request.end == dossier->seen->count || accesses[request.end].op == ACCESS_IN_INIT)
        return NULL;
    uint32_t op = accesses[request.end].op, copy = NO_ACCESS, stray = NO_ACCESS;
    struct payload old = old_payload(dossier, request);
    uint64_t place = old.address, copied = 0;
    uint64_t kept = MIN(old.size, dossier->image->trace->ops[op].size);
    for (uint32_t i = request.first; i < request.end; i++) {
        const struct access *access = &accesses[i];
        if (access->kind == ACCESS_COPY) {
            copy = i;
            copied += access->bytes;
            place = accesses[request.end].address;
        } else if (access_is_store(access) && stray == NO_ACCESS &&
                   access_touches(access, place, kept)) {
            stray = i;
        }
    }
    bool is_uncopied = copy == NO_ACCESS && accesses[request.end].address != old.address;
    stray = is_uncopied ? NO_ACCESS : stray;
    dossier_name_access(dossier, stray, "it writes over bytes that realloc must keep");
    if (stray != NO_ACCESS)
        dossier_name_caller(dossier, stray);
    dossier_name_access(dossier, copy, "it copies the payload");
    if (stray != NO_ACCESS)
        return text_format("A store to %s (%s) lands in the %s that realloc must keep.",
                           dossier_address(dossier, accesses[stray].address),
                           dossier_writer(dossier, stray, op), text_counted(kept, "byte"));
    if (copy == NO_ACCESS) {
        for (uint32_t i = request.end; i-- > request.first;) {
            const struct place *last = source_outermost(dossier->source, &accesses[i]);
            if (last && strstr(last->function, "realloc"))
                dossier_name(dossier, last, op, "a copy may be missing near here");
        }
        return is_uncopied ? "The block moves, but no memcpy or memmove brings its payload along."
                           : NULL;
    }
    struct place length = {0};
    const struct place *at = source_frame(dossier->source, &accesses[copy], 0);
    length = at ? source_search_up(dossier->source, at, "(?i)(size|len|bytes)\\w*\\s*[-+]?=[^=]")
                : length;
    dossier_name(dossier, &length, op, "it may give that copy its length");
    return text_format("realloc must keep %s, and copies %" PRIu64 " (%s).%s",
                       text_counted(kept, "byte"), copied, dossier_writer(dossier, copy, op),
                       copied < kept ? ""
                                     : "\n  That is enough, so check where it copies from and to.");
}

/* The last read that could be made. After a crash, the very last may be the one that could not. */
static uint32_t last_read(const struct dossier *dossier, struct span span)
{
    const struct observation *seen = dossier->seen;
    for (uint32_t i = span.end; i-- > span.first;) {
        const struct access *access = &seen->accesses[i];
        if (access->kind == ACCESS_READ &&
            (access->address - seen->heap_base < seen->heap_bytes + 4096 ||
             address_is_static(seen, access->address)))
            return i;
    }
    return NO_ACCESS;
}

/* The first read of a heap word that the allocator has not written. */
static uint32_t first_blind_read(const struct dossier *dossier, struct span span)
{
    const struct observation *seen = dossier->seen;
    for (uint32_t i = span.first; i < span.end; i++) {
        const struct access *access = &seen->accesses[i];
        if (access->kind == ACCESS_READ &&
            access->address - seen->heap_base < seen->heap_bytes + 4096 &&
            !image_word(dossier->image, access->address))
            return i;
    }
    return NO_ACCESS;
}

static uint32_t last_size_store(const struct dossier *dossier, uint32_t before)
{
    const struct observation *seen = dossier->seen;
    for (const struct access *at = seen->accesses + before;
         dossier->layout->header_back && at-- > seen->accesses;)
        if (at->kind == ACCESS_WRITE && at->value > LAYOUT_FLAGS && at->value < seen->heap_bytes &&
            at->address - seen->heap_base < seen->heap_bytes)
            return (uint32_t)(at - seen->accesses);
    return NO_ACCESS;
}

static const char *follow_blind_read(struct dossier *dossier, uint32_t read)
{
    const struct image *image = dossier->image;
    const struct access *access = &dossier->seen->accesses[read];
    uint64_t below = image_word_below(image, access->address),
             above = image_word_above(image, access->address);
    uint64_t nearest = access->address - below <= above - access->address ? below : above;
    const struct place *entry = source_outermost(dossier->source, access);
    if (entry && strstr(entry->function, "realloc") && access->op != ACCESS_IN_INIT &&
        access->address - image->slots[image->trace->ops[access->op].slot].address < LINK_BYTES)
        dossier_name(dossier, entry, access->op, "it may treat a live block as a free one");
    dossier_name_access(dossier, image_writer(image, nearest),
                        "it wrote the word next to that one");
    dossier_name_access(dossier, last_size_store(dossier, read),
                        "it wrote the last tag before that");
    dossier_name_access(dossier, read, "it reads that word");
    dossier_name_caller(dossier, read);
    return text_format("The failing request reads the word at %s (%s),\n  which the allocator has "
                       "not written, or a "
                       "payload has covered since.",
                       dossier_address(dossier, access->address),
                       dossier_writer(dossier, read, access->op));
}

const char *trail_of_reads(struct dossier *dossier)
{
    const struct access *accesses = dossier->seen->accesses;
    struct span request = dossier_span(dossier, dossier->seen->count - 1);
    uint32_t read = last_read(dossier, request), blind = first_blind_read(dossier, request);
    const char *cause = NULL;
    if (dossier->fault->kind == FAULT_MISALIGNED || dossier->fault->kind == FAULT_OUTSIDE_HEAP ||
        dossier->fault->kind == FAULT_OVERLAP) {
        bool has_earlier = request.first && accesses[request.first - 1].op != ACCESS_IN_INIT;
        struct span earlier = has_earlier ? dossier_span(dossier, request.first - 1) : request;
        if (dossier->fault->kind != FAULT_OVERLAP)
            blame_sizing(dossier, earlier);
        dossier_name_access(dossier, blame_last_store(dossier, earlier, false),
                            "it is the last store of that request");
    }
    const struct access *last = &accesses[dossier->seen->count - 1];
    if (dossier->fault->kind == FAULT_CRASH && request.end > request.first && blind == NO_ACCESS &&
        read != dossier->seen->count - 1 && last->kind != ACCESS_RETURN) {
        dossier_name_access(dossier, dossier->seen->count - 1,
                            "it is the last line to reach memory");

        cause = text_format("The failing request last reaches for %s (%s).",
                            dossier_address(dossier, last->address),
                            dossier_writer(dossier, dossier->seen->count - 1, last->op));
    }
    if (blind != NO_ACCESS) {
        cause = follow_blind_read(dossier, blind);
    } else if (read != NO_ACCESS) {
        uint32_t writer = image_writer(dossier->image, accesses[read].address);
        dossier_name_access(dossier, writer, "it wrote the last word that was read");
        dossier_name_access(dossier, read, "it makes the last read that works");
        dossier_name_caller(dossier, read);
        cause = cause ? cause
                      : text_format(
                            "The last word that the failing request read is %s (%s).\n  %s",
                            dossier_address(dossier, accesses[read].address),
                            dossier_writer(dossier, read, accesses[read].op),
                            writer == NO_ACCESS
                                ? "Nothing had written it."
                                : text_format("It was written at %s.",
                                              dossier_writer(dossier, writer, accesses[read].op)));
    }
    return cause ? text_format("%s" GUESS, cause) : NULL;
}
