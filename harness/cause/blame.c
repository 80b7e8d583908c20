#include "cause/blame.h"
#include "util/text.h"

#define SIZING "(?i)\\b\\w*(size|len|bytes|words|need)\\w*\\s*[+]?=[^=]"

static const struct access *access_at(const struct dossier *dossier, uint32_t index)
{
    return &dossier->seen->accesses[index];
}

static bool is_in(struct span span, uint32_t index)
{
    return index >= span.first && index < span.end;
}

static const char *function_of(const struct dossier *dossier, uint32_t index)
{
    const struct place *place = source_frame(dossier->source, access_at(dossier, index), 0);
    return place ? place->function : NULL;
}

static bool is_heap_store(const struct dossier *dossier, uint32_t index)
{
    const struct access *access = access_at(dossier, index);
    return access_is_store(access) && !address_is_static(dossier->seen, access->address);
}

uint32_t blame_last_store(const struct dossier *dossier, struct span request, bool or_static)
{
    for (uint32_t i = request.end; i-- > request.first;)
        if (or_static ? access_is_store(access_at(dossier, i)) : is_heap_store(dossier, i))
            return i;
    return NO_ACCESS;
}

/* The first and last stores that the same call made, around this one. */
static struct span stores_around(const struct dossier *dossier, uint32_t index)
{
    struct span request = dossier_span(dossier, index), around = {index, index};
    const struct place *caller = source_frame(dossier->source, access_at(dossier, index), 1);
    for (uint32_t i = request.first; i < request.end; i++)
        if (access_is_store(access_at(dossier, i)) &&
            function_of(dossier, i) == function_of(dossier, index) &&
            source_frame(dossier->source, access_at(dossier, i), 1) == caller)
            around = (struct span){MIN(around.first, i), MAX(around.end, i)};
    return around;
}

static uint32_t first_of_call(const struct dossier *dossier, uint32_t index)
{
    const struct place *caller = source_frame(dossier->source, access_at(dossier, index), 1);
    uint32_t first = dossier_span(dossier, index).first;
    while (function_of(dossier, first) != function_of(dossier, index) ||
           source_frame(dossier->source, access_at(dossier, first), 1) != caller)
        first++;
    return first;
}

static void name_around(struct dossier *dossier, uint32_t index)
{
    if (index == NO_ACCESS)
        return;
    struct span around = stores_around(dossier, index);
    dossier_name_access(dossier, around.end, "the last store of the same call");
    dossier_name_access(dossier, around.first, "the first store of the same call");
}

static void name_above(struct dossier *dossier, const struct place *from, uint32_t op,
                       const char *pattern, const char *message)
{
    struct place found =
        from ? source_search_up(dossier->source, from, pattern) : (struct place){0};
    dossier_name(dossier, &found, op, message);
}

static void name_above_access(struct dossier *dossier, uint32_t index, const char *pattern,
                              const char *message)
{
    if (index != NO_ACCESS)
        name_above(dossier, source_frame(dossier->source, access_at(dossier, index), 0),
                   access_at(dossier, index)->op, pattern, message);
}

void blame_sizing(struct dossier *dossier, struct span request)
{
    for (uint32_t i = request.first; i < request.end; i++) {
        const struct access *access = access_at(dossier, i);
        const struct place *entry = source_outermost(dossier->source, access);
        struct place found =
            entry ? source_search_up(dossier->source, entry, SIZING) : (struct place){0};
        if (!found.line)
            continue;
        dossier_name(dossier, &found, access->op, "it works out the block's size");
        name_above(dossier, &found, access->op, SIZING, "it works out the block's size");
        return;
    }
}

/* The writer that ran in this request, or else the later one; or NO_ACCESS. */
static uint32_t newest_writer(const struct clue *clue)
{
    if (clue->writers[0] == NO_ACCESS || clue->writers[1] == NO_ACCESS)
        return MIN(clue->writers[0], clue->writers[1]);
    return MAX(clue->writers[0], clue->writers[1]);
}

/* The request's store that came nearest to an address. */
static uint32_t nearest_store(const struct dossier *dossier, struct span request, uint64_t address)
{
    uint32_t nearest = NO_ACCESS;
    uint64_t least = UINT64_MAX;
    for (uint32_t i = request.first; i < request.end; i++) {
        uint64_t at = access_at(dossier, i)->address,
                 distance = MAX(at, address) - MIN(at, address);
        if (is_heap_store(dossier, i) && distance <= least) {
            least = distance;
            nearest = i;
        }
    }
    return nearest;
}

/* The store, by another function of this request, that gave this store's call a word to work from.
 */
static uint32_t find_provider(const struct dossier *dossier, struct span request, uint32_t store)
{
    for (uint32_t read = store; is_in(request, store) && read-- > request.first;) {
        const struct access *word = access_at(dossier, read);
        if (word->kind != ACCESS_READ || function_of(dossier, read) != function_of(dossier, store))
            continue;
        uint32_t writer = read;
        while (writer > request.first && !(is_heap_store(dossier, writer) &&
                                           access_at(dossier, writer)->address == word->address))
            writer--;
        if (is_heap_store(dossier, writer) &&
            access_at(dossier, writer)->address == word->address &&
            function_of(dossier, writer) != function_of(dossier, store) && word->value >> 3 &&
            word->value < 2 * dossier->seen->heap_bytes)
            return writer;
    }
    return NO_ACCESS;
}

static void name_provider(struct dossier *dossier, struct span request, uint32_t store)
{
    dossier_name_access(dossier, find_provider(dossier, request, store),
                        "it wrote a size that was used for that");
}

static void blame_tags(struct dossier *dossier, const struct clue *clue, struct span request)
{
    uint32_t newest = newest_writer(clue);
    if (!is_in(request, newest))
        newest = nearest_store(dossier, request, clue->stale[0] ? clue->stale[0] : clue->block);
    if (is_in(request, clue->writers[0]))
        dossier_name_access(dossier, clue->writers[0], "it wrote that header");
    dossier_name_access(dossier, newest, "it wrote the last of the words there");
    name_provider(dossier, request, newest);
    if (clue->kind == CLUE_NO_NEXT || clue->kind == CLUE_BELOW_FLAG)
        dossier_name_access(dossier, nearest_store(dossier, request, clue->stale[0]),
                            "it wrote the nearest word");
    name_around(dossier, newest);
    name_above_access(dossier, newest, SIZING, "it works out the size");
    dossier_name_caller(dossier, newest);
}

static bool touches_link(const struct dossier *dossier, uint32_t index, uint64_t block,
                         uint32_t link)
{
    return access_touches(access_at(dossier, index), block + dossier->layout->links[link], 1);
}

/* Taking a block off its list reads all its links. Returns the last such read, or NO_ACCESS. */
static uint32_t find_unlinking(const struct dossier *dossier, struct span request, uint64_t block)
{
    uint32_t last = NO_ACCESS, count = MIN(dossier->layout->link_count, LAYOUT_MAX_LINKS),
             reads[LAYOUT_MAX_LINKS];
    reads[0] = reads[1] = NO_ACCESS;
    for (uint32_t i = request.first; i < request.end; i++)
        for (uint32_t link = 0; link < count; link++) {
            if (access_at(dossier, i)->kind != ACCESS_READ ||
                !touches_link(dossier, i, block, link))
                continue;
            reads[link] = i;
            uint32_t other = reads[count - 1 - link];
            if (other != NO_ACCESS && function_of(dossier, other) == function_of(dossier, i))
                last = i;
        }
    /* The head of a list needs only one. */
    for (uint32_t link = 0; link < count && last == NO_ACCESS; link++)
        if (reads[link] != NO_ACCESS &&
            g_regex_match_simple(
                "(?i)remove|delete|unlink|detach|splice",
                function_of(dossier, reads[link]) ? function_of(dossier, reads[link]) : "",
                G_REGEX_RAW, 0))
            last = reads[link];
    return last;
}

/* An earlier store to the same word, from the same line by way of another call; or NO_ACCESS. */
static uint32_t find_repeat(const struct dossier *dossier, struct span request, uint32_t store)
{
    const struct access *second = access_at(dossier, store);
    for (uint32_t i = request.first; i < store; i++)
        if (access_at(dossier, i)->kind == ACCESS_WRITE &&
            access_at(dossier, i)->address == second->address &&
            function_of(dossier, i) == function_of(dossier, store) &&
            source_frame(dossier->source, access_at(dossier, i), 1) !=
                source_frame(dossier->source, second, 1))
            return i;
    return NO_ACCESS;
}

/* The unlinking function's own store, if it made one. */
static uint32_t store_after(const struct dossier *dossier, struct span request, uint32_t read)
{
    uint32_t store = read;
    for (uint32_t i = read;
         i < request.end && function_of(dossier, i) == function_of(dossier, read); i++)
        store = access_is_store(access_at(dossier, i)) ? i : store;
    return store;
}

static void name_branches(struct dossier *dossier, struct span request, uint32_t index)
{
    const struct place *place = source_frame(dossier->source, access_at(dossier, index), 0);
    for (uint32_t i = request.end; place && i-- > request.first;)
        if (function_of(dossier, i) == place->function)
            dossier_name_access(dossier, i, "it ran while the list was changed");
}

static void blame_taking_over(struct dossier *dossier, uint32_t claimer)
{
    const char *message = dossier->layout->link_count
                              ? "it takes over a block that was not taken off its list"
                              : "it merges a block that a pointer still names";
    dossier_name_access(dossier, stores_around(dossier, claimer).first, message);
    dossier_name_access(dossier, claimer, message);
    dossier_name_access(dossier, first_of_call(dossier, claimer),
                        "the block may have to come off its list here");
}

static void blame_links(struct dossier *dossier, const struct clue *clue, struct span request)
{
    uint32_t newest = newest_writer(clue),
             unlinking = find_unlinking(dossier, request, clue->amount);
    bool is_fresh = is_in(request, newest),
         is_dead = clue->kind == CLUE_DEAD_LINK || clue->kind == CLUE_DEAD_POINTER;
    uint32_t repeat = is_fresh ? find_repeat(dossier, request, newest) : NO_ACCESS;
    if (!is_dead && repeat != NO_ACCESS && unlinking == NO_ACCESS) {
        dossier_name_caller(dossier, newest);
        dossier_name_caller(dossier, repeat);
    }
    if (unlinking == NO_ACCESS && (is_dead || clue->was_free) && is_in(request, clue->claimer)) {
        blame_taking_over(dossier, clue->claimer);
        if (!is_fresh && dossier->layout->link_count)
            dossier_name_caller(dossier, clue->claimer);
        name_around(dossier, clue->claimer);
    }
    if (unlinking != NO_ACCESS && (is_dead || !is_fresh)) {
        dossier_name_access(dossier, store_after(dossier, request, unlinking),
                            "it takes that block off its list, but not wholly");
        name_above_access(dossier, store_after(dossier, request, unlinking), "\\b(if|else)\\b.*\\(",
                          "a case may be missing a store");
        dossier_name_access(dossier, clue->writers[0], "it set that link");
        name_branches(dossier, request, unlinking);
    }
    if (is_fresh) {
        dossier_name_access(dossier, newest, "it wrote one of those links");
        if (clue->kind == CLUE_SELF_LINK)
            dossier_name_caller(dossier, newest);
        name_around(dossier, newest);
        name_branches(dossier, request, newest);
        dossier_name_caller(dossier, newest);
    }
}

/* A block whose header changed between its two listings should have been taken off before that. */
static void blame_listing(struct dossier *dossier, const struct clue *clue)
{
    if (clue->kind == CLUE_MERGED_LISTED || clue->claimer > clue->writers[1]) {
        dossier_name_access(dossier, clue->claimer, "it merges a block that is still on its list");
        name_above_access(dossier, clue->claimer, "\\b(if|else)\\b",
                          "the block may have to come off its list here");
    }
    dossier_name_caller(dossier, clue->writers[0]);
    dossier_name_caller(dossier, clue->writers[1]);
    dossier_name_access(dossier, clue->writers[0], "it lists the block");
}

static void blame_unset_link(struct dossier *dossier, const struct clue *clue, struct span request)
{
    if (is_in(request, clue->writers[0])) {
        dossier_name_access(dossier, clue->writers[0], "it sets the block's other link");
        name_around(dossier, clue->writers[0]);
    }
    dossier_name_access(dossier, clue->writers[1], "it makes the block free");
    name_around(dossier, clue->writers[1]);
    dossier_name_caller(dossier, clue->writers[1]);
}

/* A reset belongs before the first call that uses the variable, or beside the other resets. */
static void blame_init(struct dossier *dossier, const struct clue *clue)
{
    uint32_t index = clue->moment;
    name_above_access(dossier, index, "^\\s+static\\b", "mm_init cannot reset this variable");
    while (index && access_at(dossier, index)->op != ACCESS_IN_INIT)
        index--;
    struct span init = dossier_span(dossier, index);
    const struct place *last_own = NULL, *first = NULL, *first_call = NULL;
    for (uint32_t i = init.first; i < init.end; i++) {
        const struct place *place = source_outermost(dossier->source, access_at(dossier, i));
        bool is_own = place == source_frame(dossier->source, access_at(dossier, i), 0);
        first = first ? first : place;
        last_own = is_own && !first_call ? place : last_own;
        first_call = first_call || is_own ? first_call : place;
    }
    name_above(dossier, first_call ? first_call : last_own, ACCESS_IN_INIT, "\\bfor\\b",
               "this loop may be meant to reset it");
    const struct place *places[] = {last_own, first, first_call};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        dossier_name(dossier, places[i], ACCESS_IN_INIT, "a reset may be missing near here");
}

/* A realloc left the block as it was. */
static void blame_unchanged_block(struct dossier *dossier, struct span request)
{
    dossier_name_access(dossier, blame_last_store(dossier, request, false),
                        "it writes the heap, but not that header");
    const struct access *last =
        request.end > request.first ? access_at(dossier, request.end - 1) : NULL;
    const struct place *place = last ? source_outermost(dossier->source, last) : NULL;
    struct place test = place ? source_search_down(dossier->source, place, "\\bif\\b.*(?i)size")
                              : (struct place){0};
    dossier_name(dossier, &test, last ? last->op : 0, "it may take the block to be large enough");
    dossier_name(dossier, place, last ? last->op : 0, "it is the last line to look at the block");
}

static void blame_overrun(struct dossier *dossier, const struct clue *clue)
{
    const struct access *access = access_at(dossier, clue->moment);
    const struct place *left = source_place(dossier->source, (uint32_t)access->address);
    dossier_name_access(dossier, clue->moment, "it uses that index");
    if (left && g_regex_match_simple("(?i)ind(ex)?|idx|class|list|bucket|bin|seg|size",
                                     left->function, G_REGEX_RAW, 0))
        name_above(dossier, left, access->op, "[<>]=?\\s*\\(?[A-Z0-9]",
                   "it may have given that index");
    name_above_access(dossier, clue->moment, "\\b(for|while)\\b", "its bound may be too high");
}

void blame_clue(struct dossier *dossier, const struct clue *clue)
{
    struct span request = dossier_span(dossier, clue->moment);
    uint32_t writer = clue->writers[0];
    switch (clue->kind) {
    case CLUE_OVERRUN:
        blame_overrun(dossier, clue);
        break;
    case CLUE_NOT_RESET:
        blame_init(dossier, clue);
        break;
    case CLUE_TIGHT:
        if (!is_in(request, writer))
            blame_unchanged_block(dossier, request);
        blame_sizing(dossier, request);
        dossier_name_access(dossier, writer, "it wrote that header");
        break;
    case CLUE_TINY:
        name_above_access(dossier, writer, "\\bif\\b.*[<>]", "it may allow too small a block");
        dossier_name_access(dossier, writer, "it made that block");
        blame_sizing(dossier, dossier_span(dossier, writer));
        break;
    case CLUE_IN_PAYLOAD:
    case CLUE_OUTSIDE:
        dossier_name_access(dossier, writer, "it makes that store");
        name_above_access(dossier, writer, SIZING, "it works out a size before that");
        name_provider(dossier, request, writer);
        dossier_name_caller(dossier, writer);
        name_around(dossier, writer);
        break;
    case CLUE_USED_LISTED:
        blame_taking_over(dossier, writer);
        dossier_name_caller(dossier, writer);
        break;
    case CLUE_LISTED_TWICE:
    case CLUE_MERGED_LISTED:
        blame_listing(dossier, clue);
        break;
    case CLUE_UNSET_LINK:
        blame_unset_link(dossier, clue, request);
        break;
    default:
        (clue->kind >= CLUE_DEAD_LINK ? blame_links : blame_tags)(dossier, clue, request);
    }
}
