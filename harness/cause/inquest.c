#include "cause/inquest.h"
#include "cause/audit.h"
#include "cause/listing.h"

/* Each audit walks the heap, so a long trace has them only near its end. */
enum { AUDITED_BLOCKS = 600000, NEAR_BYTES = 1 << 16 };

struct inquest {
    struct image *image;
    struct audit audit;
    GArray *open; /* clues that still hold */
    struct clue best;
};

static uint32_t request_of(const struct observation *seen, const struct clue *clue)
{
    return seen->accesses[clue->moment].op + 1; /* mm_init comes first */
}

static void offer(const struct observation *seen, struct clue *best, struct clue clue)
{
    if (!best->kind || request_of(seen, &clue) < request_of(seen, best) ||
        (request_of(seen, &clue) == request_of(seen, best) && clue.kind < best->kind))
        *best = clue;
}

static struct clue harm_at(enum clue_kind kind, const struct observation *seen, uint32_t index)
{
    const struct access *access = &seen->accesses[index];
    return (struct clue){kind,
                         .other = access->address,
                         .amount = access->value,
                         .writers = {index, NO_ACCESS},
                         .moment = index,
                         .has_misled = true};
}

/* A request may write above the break first, and move it afterwards. */
static bool is_outside(const struct observation *seen, const struct access *store, uint64_t bytes)
{
    uint64_t offset = store->address - seen->heap_base;
    return access_is_store(store) && offset + NEAR_BYTES < bytes + 2 * (uint64_t)NEAR_BYTES &&
           (offset > bytes || store->bytes > bytes - offset);
}

struct clue inquest_find_harm(const struct observation *seen)
{
    for (uint32_t first = 0, end = 0; first < seen->count; first = ++end) {
        while (end < seen->count && seen->accesses[end].kind != ACCESS_RETURN)
            end++;
        uint64_t bytes = end < seen->count ? seen->accesses[end].value : seen->heap_bytes;
        for (uint32_t i = first; i < end; i++) {
            if (seen->accesses[i].kind == ACCESS_OVERRUN)
                return harm_at(CLUE_OVERRUN, seen, i);
            if (is_outside(seen, &seen->accesses[i], bytes))
                return harm_at(CLUE_OUTSIDE, seen, i);
        }
    }
    return (struct clue){0};
}

static void take_store(struct inquest *inquest, const struct access *store)
{
    const struct image *image = inquest->image;
    const struct payload *live = image_payload_from(image, store->address);
    if (live && access_touches(store, live->address, live->size)) {
        struct clue clue = harm_at(CLUE_IN_PAYLOAD, image->seen, image->next - 1);
        clue.block = live->address;
        clue.other = MAX(store->address, live->address);
        clue.amount = live->op;
        offer(image->seen, &inquest->best, clue);
    }
}

static bool is_misled_by(const struct image *image, const struct clue *clue,
                         const struct access *read)
{
    for (int i = 0; i < CLUE_WORDS; i++) {
        uint32_t writer = image_writer(image, clue->stale[i]);
        if (clue->stale[i] && access_touches(read, clue->stale[i], WORD_BYTES) &&
            (writer == NO_ACCESS || writer < clue->moment))
            return true;
    }
    return false;
}

static void take_read(struct inquest *inquest, const struct access *read)
{
    const struct image *image = inquest->image;
    const struct observation *seen = image->seen;
    for (guint i = 0; i < inquest->open->len; i++) {
        struct clue *clue = &g_array_index(inquest->open, struct clue, i);
        if ((clue->has_misled |= is_misled_by(image, clue, read)))
            offer(seen, &inquest->best, *clue);
    }
    const struct word *old = image_old_word(image, read->address);
    if (old && !image_word(image, read->address) && old->value &&
        (address_is_static(seen, read->address) || read->address < seen->heap_base + 512)) {
        struct clue clue = harm_at(CLUE_NOT_RESET, seen, image->next - 1);
        clue.writers[1] = old->writer;
        if (seen->accesses[old->writer].op != ACCESS_IN_INIT ||
            address_is_static(seen, read->address))
            offer(seen, &inquest->best, clue);
    }
}

static const struct clue *find_like(const GArray *clues, const struct clue *wanted)
{
    for (guint i = 0; i < clues->len; i++) {
        const struct clue *clue = &g_array_index(clues, struct clue, i);
        if (clue->kind == wanted->kind && clue->stale[0] == wanted->stale[0])
            return clue;
    }
    return NULL;
}

/* A pointer is seen to die only once, and stays dead until it is written. */
static void keep_dead_pointers(struct inquest *inquest, GArray *now)
{
    for (guint i = 0; i < inquest->open->len; i++) {
        const struct clue *clue = &g_array_index(inquest->open, struct clue, i);
        if (clue->kind == CLUE_DEAD_POINTER && !find_like(now, clue) &&
            image_writer(inquest->image, clue->stale[0]) == clue->writers[0])
            g_array_append_vals(now, clue, 1);
    }
}

static void take_return(struct inquest *inquest)
{
    audit_run(&inquest->audit);
    GArray *now = inquest->audit.clues;
    for (guint i = 0; i < now->len; i++) {
        struct clue *clue = &g_array_index(now, struct clue, i);
        const struct clue *known = find_like(inquest->open, clue);
        clue->moment = inquest->image->next - 1;
        clue->has_misled = !clue->stale[0];
        if (clue->has_misled)
            offer(inquest->image->seen, &inquest->best, *clue);
        *clue = known ? *known : *clue;
    }
    keep_dead_pointers(inquest, now);
    g_array_append_vals(g_array_set_size(inquest->open, 0), now->data, now->len);
}

struct clue inquest_find(struct image *image, const struct heap_layout *layout,
                         struct source *source)
{
    const struct observation *seen = image->seen;
    const struct access *last = &seen->accesses[seen->count - 1];
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(struct clue));
    struct inquest inquest = {image, audit_new(layout, image), open, {0}};
    uint32_t audited = MIN(AUDITED_BLOCKS / image->trace->slot_count + 2, INQUEST_REQUESTS);
    struct listing listing = listing_new(layout, image, source);
    for (const struct access *access; (access = image_step(image));) {
        bool is_audited = access->pass == last->pass && last->op - access->op <= audited;
        if (is_audited)
            listing_look(&listing);
        else
            listing.call_first = image->next;
        if (listing.clue.kind && (access->kind == ACCESS_RETURN || access == last))
            offer(seen, &inquest.best, listing.clue);
        if (access_is_store(access))
            audit_note_store(&inquest.audit, access);
        if (access->pass != last->pass)
            continue;
        if (access_is_store(access))
            take_store(&inquest, access);
        else if (access->kind == ACCESS_READ)
            take_read(&inquest, access);
        else if (access->kind == ACCESS_RETURN && is_audited)
            take_return(&inquest);
    }
    audit_clear(&inquest.audit);
    listing_clear(&listing);
    struct clue harm = inquest_find_harm(seen);
    if (harm.kind && (seen->accesses[harm.moment].pass == last->pass || !inquest.best.kind))
        offer(seen, &inquest.best, harm);
    /* What the last request broke has had no time to mislead. */
    bool has_better = inquest.best.kind;
    for (guint i = 0; i < open->len; i++) {
        struct clue clue = g_array_index(open, struct clue, i);
        if (!has_better || request_of(seen, &clue) == request_of(seen, &inquest.best))
            offer(seen, &inquest.best, clue);
    }
    return inquest.best;
}
