#include "cause/listing.h"

#define KEY(address) ((void *)(uintptr_t)(address))
enum { MAX_CALL_ACCESSES = 200 };

struct listing listing_new(const struct heap_layout *layout, const struct image *image,
                           struct source *source)
{
    return (struct listing){layout, image, source, image_tree_new(NULL), 0, {0}};
}

void listing_clear(struct listing *listing) { g_tree_unref(listing->members); }

static const struct access *access_at(const struct listing *listing, uint32_t index)
{
    return &listing->image->seen->accesses[index];
}

static bool is_same_call(const struct listing *listing, const struct access *one,
                         const struct access *other)
{
    const struct place *here = source_frame(listing->source, one, 0),
                       *there = source_frame(listing->source, other, 0);
    return here && there && here->function == there->function &&
           source_frame(listing->source, one, 1) == source_frame(listing->source, other, 1);
}

/* A bit for each link of the block that the call in hand has read, or has written. */
static unsigned links_touched(const struct listing *listing, uint64_t block, enum access_kind kind)
{
    unsigned links = 0;
    for (uint32_t i = listing->call_first; i < listing->image->next; i++)
        for (uint32_t link = 0; link < listing->layout->link_count; link++)
            links |=
                (unsigned)(access_at(listing, i)->kind == kind &&
                           access_at(listing, i)->address == block + listing->layout->links[link])
                << link;
    return links;
}

static void note(struct listing *listing, struct clue clue)
{
    clue.moment = clue.writers[0];
    clue.has_misled = true;
    if (!listing->clue.kind)
        listing->clue = clue;
}

/* The first store after `since` that marks the block as used; or NO_ACCESS. */
static uint32_t find_handing_out(const struct listing *listing, uint64_t block, uint32_t since)
{
    for (uint32_t i = since; i < listing->call_first; i++) {
        const struct access *store = access_at(listing, i);
        if (store->kind == ACCESS_WRITE && store->address == block - listing->layout->header_back &&
            layout_is_used(listing->layout, (uint32_t)store->value))
            return i;
    }
    return NO_ACCESS;
}

static void enlist(struct listing *listing, uint64_t block, uint32_t store)
{
    const struct word *header = image_word(listing->image, block - listing->layout->header_back);
    uint32_t earlier = GPOINTER_TO_UINT(g_tree_lookup(listing->members, KEY(block)));
    GTreeNode *above = g_tree_upper_bound(listing->members, KEY(block));
    uint64_t next = above ? (uintptr_t)g_tree_node_key(above) : UINT64_MAX;
    uint32_t use = earlier ? find_handing_out(listing, block, earlier) : NO_ACCESS;
    if (use != NO_ACCESS)
        note(listing,
             (struct clue){
                 .kind = CLUE_USED_LISTED, block, block, .writers = {use, earlier - 1}, use});
    else if (header && earlier)
        note(listing, (struct clue){.kind = CLUE_LISTED_TWICE,
                                    block,
                                    block,
                                    .writers = {store, earlier - 1},
                                    header->writer});
    else if (header && next < block + layout_size(listing->layout, header->value))
        note(listing, (struct clue){.kind = CLUE_MERGED_LISTED,
                                    block,
                                    next,
                                    .writers = {store, NO_ACCESS},
                                    header->writer});
    g_tree_insert(listing->members, KEY(block), GUINT_TO_POINTER(store + 1));
}

/* Whether the call has read both links of a listed block, as taking it off does. */
static bool reads_member(const struct listing *listing, uint64_t other_than)
{
    for (uint32_t i = listing->call_first; i < listing->image->next; i++) {
        uint64_t block = access_at(listing, i)->address - listing->layout->links[0];
        if (block != other_than && g_tree_lookup(listing->members, KEY(block)) &&
            links_touched(listing, block, ACCESS_READ) == 3)
            return true;
    }
    return false;
}

/* Listing a block sets its links, and makes another word name it. */
static bool take_insertion(struct listing *listing)
{
    const struct heap_layout *layout = listing->layout;
    for (uint32_t i = listing->call_first; i < listing->image->next; i++) {
        const struct access *store = access_at(listing, i);
        uint64_t block =
            layout_follow(layout, listing->image->seen->heap_base, (uint32_t)store->value);
        if (store->kind == ACCESS_WRITE && store->value &&
            block >= listing->image->seen->heap_base + layout->first_block &&
            !address_is_static(listing->image->seen, block) &&
            links_touched(listing, block, ACCESS_WRITE) == 3 && !reads_member(listing, block)) {
            enlist(listing, block, i);
            return true;
        }
    }
    return false;
}

/* Taking it off reads its links, and is more than a search if it stores or reads both. */
static void take_removals(struct listing *listing)
{
    bool has_stored = false;
    for (uint32_t i = listing->call_first; i < listing->image->next; i++)
        has_stored |= access_is_store(access_at(listing, i));
    for (uint32_t i = listing->call_first; i < listing->image->next; i++)
        for (uint32_t link = 0; link < 2 && access_at(listing, i)->kind == ACCESS_READ; link++) {
            uint64_t block = access_at(listing, i)->address - listing->layout->links[link];
            if (!g_tree_lookup(listing->members, KEY(block)) ||
                !(has_stored || links_touched(listing, block, ACCESS_READ) == 3))
                continue;
            g_tree_remove(listing->members, KEY(block));
            if (listing->clue.kind == CLUE_MERGED_LISTED && listing->clue.other == block)
                listing->clue.kind = CLUE_NONE;
        }
}

void listing_look(struct listing *listing)
{
    const struct image *image = listing->image;
    uint32_t next = image->next;
    if (listing->layout->link_count != 2 || listing->layout->lists_are_rings ||
        (next < image->seen->count && next - listing->call_first < MAX_CALL_ACCESSES &&
         is_same_call(listing, access_at(listing, listing->call_first), access_at(listing, next))))
        return;
    if (!take_insertion(listing))
        take_removals(listing);
    if (next && next < image->seen->count && access_at(listing, next)->pass != image->pass)
        g_tree_remove_all(listing->members);
    listing->call_first = next;
}
