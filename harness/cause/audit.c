#include "cause/audit.h"

enum { MAX_CLUES = 32, MAX_POINTERS = 512 };

struct tile {
    uint64_t block, size;
    uint32_t tag, writer;
    bool is_used, is_live;
};

struct audit audit_new(const struct heap_layout *layout, const struct image *image)
{
    return (struct audit){layout,
                          image,
                          g_array_new(FALSE, FALSE, sizeof(struct tile)),
                          g_array_new(FALSE, FALSE, sizeof(struct tile)),
                          g_array_new(FALSE, FALSE, sizeof(uint64_t)),
                          g_array_new(FALSE, FALSE, sizeof(struct clue))};
}

void audit_clear(struct audit *audit)
{
    g_array_unref(audit->blocks);
    g_array_unref(audit->earlier);
    g_array_unref(audit->pointers);
    g_array_unref(audit->clues);
}

static void add(struct audit *audit, struct clue clue)
{
    if (audit->clues->len < MAX_CLUES)
        g_array_append_val(audit->clues, clue);
}

static uint64_t first_block(const struct audit *audit)
{
    return audit->image->seen->heap_base + audit->layout->first_block;
}

/* The block that covers an address, or NULL. */
static const struct tile *tile_at(const GArray *tiles, uint64_t address)
{
    for (guint low = 0, high = tiles->len; low < high;) {
        guint middle = (low + high) / 2;
        const struct tile *tile = &g_array_index(tiles, struct tile, middle);
        if (address < tile->block)
            high = middle;
        else if (address - tile->block >= tile->size)
            low = middle + 1;
        else
            return tile;
    }
    return NULL;
}

static bool is_free_block(const GArray *tiles, uint64_t block)
{
    const struct tile *tile = tile_at(tiles, block);
    return tile && tile->block == block && !tile->is_used;
}

static uint64_t follow(const struct audit *audit, const struct word *link)
{
    return layout_follow(audit->layout, audit->image->seen->heap_base, link->value);
}

/* Where a block's own bytes end, and where its footer is. */
static uint64_t end_of(const struct audit *audit, const struct tile *tile)
{
    return tile->block + tile->size - audit->layout->header_back;
}

static uint64_t footer_of(const struct audit *audit, const struct tile *tile)
{
    return end_of(audit, tile) - audit->layout->footer_back;
}

static bool holds_links(const struct audit *audit, const struct tile *tile)
{
    const struct heap_layout *layout = audit->layout;
    return !layout->link_count ||
           tile->block + layout->links[layout->link_count - 1] < footer_of(audit, tile);
}

/* Some allocators keep such a block, with fewer links or none. This one has written them all. */
static void check_tiny(struct audit *audit, const struct tile *tile)
{
    const struct heap_layout *layout = audit->layout;
    const struct word *link =
        image_word(audit->image, tile->block + layout->links[layout->link_count - 1]);
    if (link && link->writer > tile->writer &&
        (!link->value ||
         (follow(audit, link) < audit->image->heap_end &&
          (follow(audit, link) - tile->block) % 8 == 0 && link->value != tile->tag)))
        add(audit, (struct clue){.kind = CLUE_TINY,
                                 tile->block,
                                 .amount = tile->size,
                                 .writers = {tile->writer, link->writer}});
}

static void check_footer(struct audit *audit, const struct tile *tile)
{
    const struct heap_layout *layout = audit->layout;
    if (!layout->footer_back || (tile->is_used && !layout->used_have_footers))
        return;
    uint64_t at = footer_of(audit, tile);
    const struct word *footer = image_word(audit->image, at);
    uint32_t mask = ~(uint32_t)LAYOUT_FLAGS | (layout->used_have_footers ? layout->used_bit : 0);
    if (footer && !((footer->value ^ tile->tag) & mask))
        return;
    const struct access *accesses = audit->image->seen->accesses;
    bool is_header_older = footer && footer->writer > tile->writer &&
                           accesses[footer->writer].op != accesses[tile->writer].op;
    add(audit, (struct clue){.kind = CLUE_FOOTER,
                             tile->block,
                             footer ? footer->value : 0,
                             tile->tag,
                             {at, is_header_older ? tile->block - layout->header_back : 0},
                             {tile->writer, footer ? footer->writer : NO_ACCESS}});
}

static void check_live(struct audit *audit, const struct tile *tile, const struct payload *payload)
{
    const struct heap_layout *layout = audit->layout;
    uint64_t room = layout->used_have_footers ? footer_of(audit, tile) : end_of(audit, tile);
    if (!tile->is_used)
        add(audit, (struct clue){.kind = CLUE_MARKED_FREE,
                                 tile->block,
                                 .stale = {tile->block - layout->header_back},
                                 .writers = {tile->writer, NO_ACCESS}});
    else if (payload->address + payload->size > room)
        add(audit, (struct clue){.kind = CLUE_TIGHT,
                                 tile->block,
                                 payload->size,
                                 tile->size,
                                 .writers = {tile->writer, NO_ACCESS}});
}

static void check_below(struct audit *audit, const struct word *header, uint64_t block)
{
    const struct heap_layout *layout = audit->layout;
    if (!layout->below_bit || !audit->blocks->len)
        return;
    const struct tile *below = &g_array_index(audit->blocks, struct tile, audit->blocks->len - 1);
    if (below->is_used != ((header->value & layout->below_bit) == layout->below_value))
        add(audit, (struct clue){.kind = CLUE_BELOW_FLAG,
                                 block,
                                 below->is_used,
                                 .stale = {block - layout->header_back},
                                 .writers = {header->writer, below->writer}});
}

/* Headers have run out, which is right at the end of the heap and before untouched space. */
static void check_end(struct audit *audit, uint64_t block, const struct word *header)
{
    const struct image *image = audit->image;
    bool is_end_marker = header && header->value <= LAYOUT_FLAGS && block + 8 >= image->heap_end;
    if (header && header->value > LAYOUT_FLAGS &&
        (!audit->blocks->len || header->value < 2 * (image->heap_end - image->seen->heap_base))) {
        uint64_t size = layout_size(audit->layout, header->value),
                 at = block - audit->layout->header_back;
        add(audit, (struct clue){.kind = CLUE_NO_NEXT,
                                 block,
                                 0,
                                 size,
                                 {at + size, at},
                                 {header->writer, NO_ACCESS}});
        return;
    }
    if (is_end_marker || !audit->blocks->len)
        return;
    const struct tile *last = &g_array_index(audit->blocks, struct tile, audit->blocks->len - 1);
    add(audit, (struct clue){.kind = CLUE_NO_NEXT,
                             last->block,
                             block,
                             last->size,
                             {block - audit->layout->header_back},
                             {last->writer, header ? header->writer : NO_ACCESS}});
}

/* False if the walk cannot go on from this block. */
static bool check_tile(struct audit *audit, struct tile *tile)
{
    const struct payload *live = image_payload_from(audit->image, tile->block);
    tile->is_live = live && live->address == tile->block;
    if (tile->is_live) {
        check_live(audit, tile, live);
        live = image_payload_from(audit->image, live->address + live->size);
    }
    if (live && live->address < tile->block + tile->size) {
        add(audit, (struct clue){.kind = CLUE_COVERS_LIVE,
                                 tile->block,
                                 live->address,
                                 tile->size,
                                 .writers = {tile->writer, NO_ACCESS}});
        return false;
    }
    if (tile->is_used || holds_links(audit, tile))
        check_footer(audit, tile);
    else
        check_tiny(audit, tile);
    return true;
}

static void walk(struct audit *audit)
{
    const struct heap_layout *layout = audit->layout;
    for (uint64_t block = first_block(audit);;) {
        const struct word *header = image_word(audit->image, block - layout->header_back);
        uint64_t size = header ? layout_size(layout, header->value) : 0;
        if (header && (header->value > LAYOUT_FLAGS || block + 8 >= audit->image->heap_end))
            check_below(audit, header, block);
        if (!header || header->value <= LAYOUT_FLAGS ||
            block + size > audit->image->heap_end + layout->header_back) {
            check_end(audit, block, header);
            return;
        }
        struct tile tile = {
            block, size, header->value, header->writer, layout_is_used(layout, header->value),
            false};
        if (!check_tile(audit, &tile))
            return;
        g_array_append_val(audit->blocks, tile);
        block += size;
    }
}

/* A used block that the program does not have may be a table or a list's end. */
static bool is_dead_target(const struct audit *audit, uint64_t target)
{
    const struct tile *tile = tile_at(audit->blocks, target);
    return tile && (tile->is_used ? tile->is_live : tile->block != target);
}

static void check_back_link(struct audit *audit, const struct tile *tile, uint32_t link,
                            uint64_t target)
{
    const struct heap_layout *layout = audit->layout;
    const struct tile *other = tile_at(audit->blocks, target);
    uint64_t at = tile->block + layout->links[link], back_at = target + layout->links[!link];
    const struct word *back = image_word(audit->image, back_at);
    if (!holds_links(audit, other) || (back && follow(audit, back) == tile->block))
        return;
    uint32_t writer = image_writer(audit->image, at);
    bool is_back_older = !back || back->writer < writer;
    const struct tile *newer = is_back_older ? tile : other;
    add(audit, (struct clue){.kind = CLUE_BACK_LINK,
                             tile->block,
                             target,
                             newer->block,
                             {is_back_older ? back_at : at},
                             {writer, back ? back->writer : NO_ACCESS},
                             newer->writer,
                             is_free_block(audit->earlier, newer->block)});
}

static void check_link(struct audit *audit, const struct tile *tile, uint32_t link)
{
    uint64_t at = tile->block + audit->layout->links[link];
    const struct word *word = image_word(audit->image, at);
    uint64_t target = word && word->value ? follow(audit, word) : 0;
    if (!word)
        add(audit,
            (struct clue){
                CLUE_UNSET_LINK, tile->block, .stale = {at},
                .writers = {image_writer(audit->image, tile->block + audit->layout->links[!link]),
                            tile->writer}});
    else if (is_dead_target(audit, target))
        add(audit, (struct clue){.kind = CLUE_DEAD_LINK,
                                 tile->block,
                                 target,
                                 target,
                                 {at},
                                 {word->writer, NO_ACCESS},
                                 tile_at(audit->blocks, target)->writer,
                                 is_free_block(audit->earlier, target)});
    else if (target == tile->block && !audit->layout->lists_are_rings)
        add(audit, (struct clue){.kind = CLUE_SELF_LINK,
                                 tile->block,
                                 target,
                                 target,
                                 {at},
                                 {word->writer, NO_ACCESS},
                                 tile->writer,
                                 is_free_block(audit->earlier, tile->block)});
    else if (audit->layout->link_count == 2 && is_free_block(audit->blocks, target))
        check_back_link(audit, tile, link, target);
}

/* A list's head names a free block. With no lists, a pointer such as a rover names any block. */
static void check_pointer(struct audit *audit, uint64_t at)
{
    const struct word *word = image_word(audit->image, at);
    uint64_t target = word ? follow(audit, word) : 0;
    const struct tile *tile = tile_at(audit->blocks, target),
                      *was = tile_at(audit->earlier, target);
    if (!word || !tile || !is_dead_target(audit, target) ||
        (!audit->layout->link_count && tile->block == target))
        return;
    const struct access *accesses = audit->image->seen->accesses;
    bool is_new = accesses[word->writer].op == accesses[audit->image->next - 1].op;
    if (is_new ? tile->block == target && tile->is_live && word->writer < tile->writer
               : was && was->block == target && (!was->is_used || !audit->layout->link_count))
        add(audit, (struct clue){.kind = CLUE_DEAD_POINTER,
                                 at,
                                 target,
                                 target,
                                 {at},
                                 {word->writer, NO_ACCESS},
                                 tile->writer,
                                 !is_new});
}

void audit_note_store(struct audit *audit, const struct access *store)
{
    const struct observation *seen = audit->image->seen;
    if ((!address_is_static(seen, store->address) && store->address >= first_block(audit)) ||
        store->kind != ACCESS_WRITE || audit->pointers->len == MAX_POINTERS)
        return;
    for (guint i = 0; i < audit->pointers->len; i++)
        if (g_array_index(audit->pointers, uint64_t, i) == store->address)
            return;
    g_array_append_vals(audit->pointers, &store->address, 1);
}

void audit_run(struct audit *audit)
{
    const struct heap_layout *layout = audit->layout;
    GArray *spare = audit->earlier;
    audit->earlier = audit->blocks;
    audit->blocks = g_array_set_size(spare, 0);
    g_array_set_size(audit->clues, 0);
    if (!layout->header_back)
        return;
    walk(audit);
    for (guint i = 0; i < audit->blocks->len; i++) {
        const struct tile *tile = &g_array_index(audit->blocks, struct tile, i);
        bool is_listed = !tile->is_used && !tile->is_live && holds_links(audit, tile) &&
                         tile->size <= layout->largest_linked;
        for (uint32_t link = 0; is_listed && link < layout->link_count; link++)
            check_link(audit, tile, link);
    }
    for (guint i = 0; i < audit->pointers->len; i++)
        check_pointer(audit, g_array_index(audit->pointers, uint64_t, i));
}
