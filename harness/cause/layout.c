#include "cause/layout.h"

/* The lesson allocates these, and then frees three small ones and three large ones that have live
 * neighbours. */
static const uint64_t sizes[] = {72,  72,  72,  72,  72,  72,  72,  40,  56,  88,
                                 136, 200, 264, 904, 904, 904, 904, 904, 904, 904};
enum {
    BLOCKS = G_N_ELEMENTS(sizes),
    GROUP = 3,
    FREED = 2 * GROUP,
    MAX_HEADER_BYTES = 32,
    LAST_FIELD = 24
};
static const unsigned freed[FREED] = {1, 3, 5, 14, 16, 18};

struct lesson {
    struct image full, holed; /* before the frees, and after them */
    uint64_t blocks[BLOCKS];  /* 0 for one that it did not get to */
    unsigned freed_count;
};

static struct trace *lesson_trace(void)
{
    struct trace_builder *builder = trace_builder_new();
    for (unsigned i = 0; i < BLOCKS; i++)
        trace_builder_add(builder, (struct request){OP_MALLOC, i, sizes[i], 0}, 0, NULL);
    for (unsigned i = 0; i < FREED; i++)
        trace_builder_add(builder, (struct request){OP_FREE, freed[i], 0, 0}, 0, NULL);
    struct trace *trace = trace_builder_finish(builder);
    trace->name = "a lesson";
    return trace;
}

static void attend(struct lesson *lesson, const struct observation *seen, uint32_t requests)
{
    for (uint32_t i = 0; i < seen->count && seen->accesses[i].pass == 1; i++) {
        const struct access *access = &seen->accesses[i];
        if (access->kind != ACCESS_RETURN || access->op >= requests)
            continue;
        while (lesson->holed.next <= i)
            image_step(&lesson->holed);
        while (access->op < BLOCKS && lesson->full.next <= i)
            image_step(&lesson->full);
        if (access->op < BLOCKS)
            lesson->blocks[access->op] = access->address;
        else
            lesson->freed_count = access->op - BLOCKS + 1;
    }
}

static uint32_t value_at(const struct image *image, uint64_t address)
{
    const struct word *word = image_word(image, address);
    return word ? word->value : 0;
}

static uint32_t header_of(const struct heap_layout *layout, const struct image *image,
                          uint64_t block)
{
    return value_at(image, block - layout->header_back);
}

static uint64_t next_of(const struct heap_layout *layout, const struct image *image, uint64_t block)
{
    return block + layout_size(layout, header_of(layout, image, block));
}

static bool is_most(unsigned votes, unsigned voters) { return 2 * votes > voters; }

/* Headers are what leads from a block to the next. */
static bool learn_headers(const struct lesson *lesson, struct heap_layout *layout)
{
    for (uint32_t back = WORD_BYTES; back <= MAX_HEADER_BYTES; back += WORD_BYTES)
        for (uint32_t extra = 0; extra <= MAX_HEADER_BYTES; extra += WORD_BYTES) {
            *layout = (struct heap_layout){.header_back = back, .extra_bytes = extra};
            unsigned votes = 0, voters = 0;
            for (const uint64_t *block = lesson->blocks; voters < BLOCKS && *block; block++) {
                uint64_t next = next_of(layout, &lesson->full, *block);
                const struct payload *above = image_payload_from(&lesson->full, next);
                votes += next - *block >= sizes[voters++] && above && above->address == next;
            }
            if (is_most(votes, voters))
                return true;
        }
    *layout = (struct heap_layout){0};
    return false;
}

/* The lowest block from which headers lead to the first payload, other than a prologue. */
static void learn_first_block(const struct lesson *lesson, struct heap_layout *layout)
{
    const struct image *image = &lesson->full;
    uint64_t base = image->seen->heap_base, lowest = image_payload_from(image, 0)->address;
    layout->first_block = lowest - base;
    for (uint64_t header = image_word_above(image, base - 1), block;
         header && (block = header + layout->header_back) < lowest;
         header = image_word_above(image, header))
        if (!layout_is_used(layout, value_at(image, header)) &&
            next_of(layout, image, block) == lowest && (lowest - block) % 8 == 0) {
            layout->first_block = block - base;
            return;
        }
}

/* The flag that a free changes in most headers: its own block's, or the next one's. */
static uint32_t changed_flag(const struct lesson *lesson, const struct heap_layout *layout,
                             bool of_next, uint32_t *value_before)
{
    for (uint32_t bit = 1; bit <= LAYOUT_FLAGS; bit *= 2) {
        unsigned votes = 0;
        for (unsigned i = 0; i < lesson->freed_count; i++) {
            uint64_t block = lesson->blocks[freed[i]];
            block = of_next ? next_of(layout, &lesson->full, block) : block;
            uint32_t before = header_of(layout, &lesson->full, block) & bit;
            if (before != (header_of(layout, &lesson->holed, block) & bit)) {
                *value_before = before;
                votes++;
            }
        }
        if (is_most(votes, lesson->freed_count))
            return bit;
    }
    return *value_before = 0;
}

static bool has_footer(const struct heap_layout *layout, const struct image *image, uint64_t block,
                       uint32_t back)
{
    uint32_t footer = value_at(image, next_of(layout, image, block) - layout->header_back - back);
    return footer && (footer ^ header_of(layout, image, block)) <= LAYOUT_FLAGS;
}

static void learn_footers(const struct lesson *lesson, struct heap_layout *layout)
{
    for (uint32_t back = WORD_BYTES; back <= 2 * WORD_BYTES && !layout->footer_back; back *= 2) {
        unsigned used_votes = 0, used = 0, free_votes = 0;
        for (; used < BLOCKS && lesson->blocks[used]; used++)
            used_votes += has_footer(layout, &lesson->full, lesson->blocks[used], back);
        for (unsigned i = 0; i < lesson->freed_count; i++)
            free_votes += has_footer(layout, &lesson->holed, lesson->blocks[freed[i]], back);
        layout->used_have_footers = is_most(used_votes, used) && !layout->below_bit;
        if (layout->used_have_footers || is_most(free_votes, lesson->freed_count))
            layout->footer_back = back;
    }
}

/* How many of a group's blocks name another of them in this field. */
static unsigned count_links(const struct lesson *lesson, const struct heap_layout *layout,
                            const unsigned *group, uint32_t field)
{
    unsigned count = 0;
    for (unsigned i = 0; i < GROUP; i++) {
        uint32_t link = value_at(&lesson->holed, lesson->blocks[group[i]] + field);
        uint64_t target = layout_follow(layout, lesson->holed.seen->heap_base, link);
        for (unsigned j = 0; j < GROUP; j++)
            count += i != j && target == lesson->blocks[group[j]];
    }
    return count;
}

/* The bug may be that a back link is only ever cleared. */
static void learn_idle_link(const struct lesson *lesson, struct heap_layout *layout)
{
    static const uint32_t steps[] = {4, 8, -4u, -8u};
    for (size_t i = 0; i < G_N_ELEMENTS(steps) && layout->link_count == 1; i++) {
        uint32_t field = layout->links[0] + steps[i], votes = 0;
        for (unsigned j = 0; j < GROUP && field <= LAST_FIELD; j++) {
            uint64_t at = lesson->blocks[freed[j]] + field;
            const struct word *word = image_word(&lesson->holed, at);
            votes +=
                word && !word->value && lesson->holed.seen->accesses[word->writer].address == at;
        }
        if (votes < GROUP)
            continue;
        layout->links[1] = MAX(field, layout->links[0]);
        layout->links[0] = MIN(field, layout->links[0]);
        layout->link_count = 2;
    }
}

static bool try_links(const struct lesson *lesson, struct heap_layout *layout)
{
    layout->link_count = 0;
    layout->largest_linked = UINT64_MAX;
    for (uint32_t field = 0; field <= LAST_FIELD && layout->link_count < LAYOUT_MAX_LINKS;
         field += WORD_BYTES) {
        if (count_links(lesson, layout, freed, field) < 2)
            continue;
        layout->links[layout->link_count++] = field;
        layout->lists_are_rings = count_links(lesson, layout, freed, field) == GROUP;
        if (lesson->freed_count == FREED && !count_links(lesson, layout, freed + GROUP, field))
            layout->largest_linked = 128;
    }
    learn_idle_link(lesson, layout);
    return layout->link_count;
}

/* A link names a payload, a header or something between, by its address or its offset. */
static void learn_links(const struct lesson *lesson, struct heap_layout *layout)
{
    for (int are_offsets = 0; are_offsets <= 1 && lesson->freed_count >= GROUP; are_offsets++)
        for (uint32_t back = 0; back <= (are_offsets ? 256 : MAX_HEADER_BYTES);
             back += WORD_BYTES) {
            layout->links_are_offsets = are_offsets;
            layout->link_bias = -back;
            if (try_links(lesson, layout))
                return;
        }
}

static bool learn_used_flag(const struct lesson *lesson, struct heap_layout *layout)
{
    layout->used_bit = changed_flag(lesson, layout, false, &layout->used_value);
    if (!layout->used_bit && header_of(layout, &lesson->full, lesson->blocks[0]) & 1)
        layout->used_bit = layout->used_value = 1; /* the bug may be that no free clears it */
    return layout->used_bit;
}

/* A header that is odd, and a little larger than the request, is the usual kind. */
static bool guess_header(const struct lesson *lesson, struct heap_layout *layout)
{
    for (uint32_t back = WORD_BYTES; back <= 2 * WORD_BYTES && lesson->blocks[0]; back *= 2) {
        uint32_t tag = value_at(&lesson->full, lesson->blocks[0] - back);
        *layout = (struct heap_layout){.header_back = back};
        if (tag & 1 && tag > sizes[0] && tag < sizes[0] + 2 * MAX_HEADER_BYTES)
            return true;
    }
    return false;
}

/* The fields of a block that are written around the store at `index`. */
static void take_fields(const struct observation *seen, uint32_t index, uint64_t block,
                        struct heap_layout *layout)
{
    enum { NEAR = 12 };
    layout->link_count = 0;
    for (uint32_t field = 0; field <= LAST_FIELD / 2 && layout->link_count < LAYOUT_MAX_LINKS;
         field += WORD_BYTES)
        for (uint32_t i = MAX(index, NEAR) - NEAR; i < MIN(index + NEAR, seen->count); i++)
            if (seen->accesses[i].kind == ACCESS_WRITE &&
                seen->accesses[i].address == block + field) {
                layout->links[layout->link_count++] = field;
                break;
            }
}

/* Where the bug spoils the frees, the first block that is put on a list shows the links. */
static void guess_links(const struct lesson *lesson, struct heap_layout *layout)
{
    const struct observation *seen = lesson->full.seen;
    for (uint32_t i = 0; i < lesson->full.next && layout->link_count < LAYOUT_MAX_LINKS; i++) {
        uint64_t named = seen->accesses[i].value,
                 above = (lesson->blocks[0] - named) % (2 * (uint64_t)layout->header_back);
        if (seen->accesses[i].kind != ACCESS_WRITE || named - seen->heap_base >= seen->heap_bytes ||
            named + above < seen->heap_base + layout->first_block)
            continue;
        layout->links_are_offsets = false;
        layout->link_bias = -(uint32_t)above;
        layout->largest_linked = UINT64_MAX;
        take_fields(seen, i, named + above, layout);
    }
    if (layout->link_count < LAYOUT_MAX_LINKS)
        layout->link_count = layout->link_bias = layout->links_are_offsets = 0;
}

static struct heap_layout learn(const struct observation *seen, const struct trace *trace,
                                uint32_t requests)
{
    struct lesson lesson = {.full = image_new(seen, trace), .holed = image_new(seen, trace)};
    struct heap_layout layout = {0};
    attend(&lesson, seen, requests);
    if ((requests == 1 ? guess_header : learn_headers)(&lesson, &layout) &&
        learn_used_flag(&lesson, &layout)) {
        layout.below_bit = changed_flag(&lesson, &layout, true, &layout.below_value);
        learn_first_block(&lesson, &layout);
        learn_footers(&lesson, &layout);
        learn_links(&lesson, &layout);
        if (!layout.link_count)
            guess_links(&lesson, &layout);
    } else {
        layout = (struct heap_layout){0};
    }
    image_clear(&lesson.full);
    image_clear(&lesson.holed);
    return layout;
}

/* A bug may spoil all of the lesson but its first request. */
struct heap_layout layout_learn(struct subject subject, struct time_limits limits)
{
    g_autoptr(Trace) trace = lesson_trace();
    subject.trace = trace;
    g_autoptr(Observation) seen =
        observation_make(subject, &(struct check_options){.limits = limits}, trace->op_count);
    struct heap_layout layout = learn(seen, trace, trace->op_count);
    return layout.header_back ? layout : learn(seen, trace, 1);
}
