#include "cause/story.h"
#include "util/text.h"
#include <inttypes.h>

static const char *tag_text(const struct heap_layout *layout, uint64_t tag, uint64_t other)
{
    const char *size = text_format("%" PRIu64, tag & ~(uint64_t)LAYOUT_FLAGS);
    if (!((tag ^ other) & layout->used_bit))
        return size;
    return text_format("%s, %s", size, layout_is_used(layout, (uint32_t)tag) ? "used" : "free");
}

/* The parts that most sentences have. */
struct telling {
    const char *block, *other, *by[CLUE_WORDS];
};

static const char *tell_footer(const struct dossier *dossier, const struct clue *clue,
                               const struct telling *parts)
{
    const struct heap_layout *layout = dossier->layout;
    bool has_footer = clue->writers[1] != NO_ACCESS;
    return text_format(
        "The %s block at %s has a header of %s (%s),\n  but the word at its end %s.",
        layout_is_used(layout, (uint32_t)clue->amount) ? "used" : "free", parts->block,
        tag_text(layout, clue->amount, has_footer ? clue->other : clue->amount), parts->by[0],
        has_footer
            ? text_format("says %s (%s)", tag_text(layout, clue->other, clue->amount), parts->by[1])
            : "was never written as a footer");
}

static const char *tell_tags(const struct dossier *dossier, const struct clue *clue,
                             const struct telling *parts)
{
    const char *block = parts->block, *by = parts->by[0];
    const char *sized =
        text_format("The block at %s has a size of %" PRIu64 " (%s)", block, clue->amount, by);
    switch (clue->kind) {
    case CLUE_TIGHT:
        return text_format("%s,\n  which cannot hold its tags and a payload of %s.", sized,
                           text_counted(clue->other, "byte"));
    case CLUE_TINY:
        return text_format("%s,\n  which cannot hold a free block's tags and links (%s).", sized,
                           parts->by[1]);
    case CLUE_MARKED_FREE:
        return text_format("The block at %s is live, but its header says that it is free (%s).",
                           block, by);
    case CLUE_COVERS_LIVE:
        return text_format("%s,\n  so it reaches over the live block at %s.", sized, parts->other);
    case CLUE_NO_NEXT:
        return text_format("%s,\n  but no sound header follows it, at %s%s.", sized,
                           dossier_address(dossier, clue->stale[0]),
                           clue->writers[1] == NO_ACCESS ? "" : text_format(" (%s)", parts->by[1]));
    case CLUE_BELOW_FLAG:
        return text_format("The header at %s says that the block below it is %s (%s),\n  but that "
                           "block is %s (%s).",
                           dossier_address(dossier, clue->stale[0]), clue->other ? "free" : "used",
                           by, clue->other ? "used" : "free", parts->by[1]);
    default:
        return tell_footer(dossier, clue, parts);
    }
}

static const char *tell_links(const struct dossier *dossier, const struct clue *clue,
                              const struct telling *parts, uint32_t op)
{
    const char *block = parts->block, *other = parts->other, *by = parts->by[0];
    if (clue->kind == CLUE_USED_LISTED)
        return text_format(
            "The block at %s is marked as used (%s),\n  but it is still on its list (%s).", block,
            by, parts->by[1]);
    if (clue->kind == CLUE_LISTED_TWICE)
        return text_format(
            "The free block at %s is put on a list (%s),\n  but it is on one already (%s).", block,
            by, parts->by[1]);
    if (clue->kind == CLUE_MERGED_LISTED)
        return text_format(
            "The free block at %s takes in the one at %s (%s),\n  which is still on its list.",
            block, other, dossier_writer(dossier, clue->claimer, op));
    if (clue->kind == CLUE_SELF_LINK)
        return text_format("The free block at %s links to itself (%s).", block, by);
    if (clue->kind == CLUE_UNSET_LINK)
        return text_format("The free block at %s has a link, at %s, that was never set.", block,
                           dossier_address(dossier, clue->stale[0]));
    if (clue->kind == CLUE_BACK_LINK)
        return text_format("The free block at %s links to %s (%s),\n  but that block does not link "
                           "back (%s).",
                           block, other, by, parts->by[1]);
    return text_format("%s %s still leads to %s (%s),\n  but that is now in use, or part of a "
                       "larger block (%s).",
                       clue->kind == CLUE_DEAD_LINK ? "The free block at" : "A pointer in", block,
                       other, by, dossier_writer(dossier, clue->claimer, op));
}

static const char *tell_harm(const struct dossier *dossier, const struct clue *clue,
                             const struct telling *parts)
{
    const char *by = parts->by[0];
    if (clue->kind == CLUE_OVERRUN)
        return text_format("The index %" PRId64 " is outside its array (%s).",
                           (int64_t)clue->amount, by);
    if (clue->kind == CLUE_NOT_RESET)
        return text_format("After a second mm_init, %s is read (%s),\n  and still holds what the "
                           "first pass left there (%s).",
                           parts->other, by, parts->by[1]);
    if (clue->kind == CLUE_OUTSIDE)
        return text_format("A store to %s (%s) %s.", parts->other, by,
                           clue->other < dossier->seen->heap_base
                               ? "is below the heap"
                               : "goes past the end of the heap, as mem_sbrk has grown it");
    return text_format("A store to %s (%s)\n  lands in the live payload at %s, from %s.",
                       parts->other, by, parts->block,
                       dossier_request(dossier, (uint32_t)clue->amount));
}

static bool is_harm(const struct clue *clue)
{
    return clue->kind == CLUE_OVERRUN || clue->kind == CLUE_NOT_RESET ||
           clue->kind == CLUE_IN_PAYLOAD || clue->kind == CLUE_OUTSIDE;
}

const char *story_of_clue(const struct dossier *dossier, const struct clue *clue)
{
    uint32_t op = dossier->seen->accesses[clue->moment].op;
    struct telling parts = {.block = dossier_address(dossier, clue->block),
                            .other = dossier_address(dossier, clue->other)};
    for (int i = 0; i < CLUE_WORDS; i++)
        parts.by[i] = clue->writers[i] == NO_ACCESS ? "never written"
                                                    : dossier_writer(dossier, clue->writers[i], op);
    if (is_harm(clue))
        return text_format("  %s", tell_harm(dossier, clue, &parts));
    bool is_of_list = clue->kind >= CLUE_DEAD_LINK || clue->kind == CLUE_USED_LISTED ||
                      clue->kind == CLUE_LISTED_TWICE || clue->kind == CLUE_MERGED_LISTED;
    return text_format("  %s", is_of_list ? tell_links(dossier, clue, &parts, op)
                                          : tell_tags(dossier, clue, &parts));
}

const char *story_of_cause(const struct dossier *dossier, const struct clue *clue)
{
    const struct access *accesses = dossier->seen->accesses;
    uint32_t op = accesses[clue->moment].op, distance = (uint32_t)dossier->fault->op - op;
    const char *certainty =
        is_harm(clue) ? "That much was seen; the bug may lie a little earlier."
        : clue->has_misled
            ? "This is the likely cause: it breaks a rule that the allocator keeps elsewhere."
            : "This is only a possible cause: nothing had read those words yet.";
    return text_format("The heap first goes wrong in %s%s.\n%s\n  %s", dossier_request(dossier, op),
                       (int32_t)distance > 0 && accesses[clue->moment].pass == dossier->image->pass
                           ? text_format(", %s before the fault", text_counted(distance, "request"))
                           : "",
                       story_of_clue(dossier, clue), certainty);
}
