#include "cause/image.h"

#define KEY(address) ((void *)(uintptr_t)(address))
#define GARBAGE UINT32_C(0xfffffff7) /* stands for what a long copy has left in a word */

static int compare_keys(const void *a, const void *b, void *unused)
{
    (void)unused;
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static uint64_t address_of(GTreeNode *node) { return node ? (uintptr_t)g_tree_node_key(node) : 0; }

GTree *image_tree_new(GDestroyNotify free_value)
{
    return g_tree_new_full(compare_keys, NULL, NULL, free_value);
}

struct image image_new(const struct observation *seen, const struct trace *trace)
{
    return (struct image){.seen = seen,
                          .trace = trace,
                          .words = image_tree_new(g_free),
                          .live = image_tree_new(NULL),
                          .slots = g_new0(struct payload, trace->slot_count)};
}

void image_clear(struct image *image)
{
    g_tree_unref(image->words);
    g_tree_unref(image->live);
    g_free(image->slots);
}

static void store(struct image *image, const struct access *access)
{
    uint64_t end = access->address + access->bytes;
    if (access->bytes > sizeof access->value) {
        for (GTreeNode *node = g_tree_lower_bound(image->words, KEY(access->address));
             node && address_of(node) < end; node = g_tree_node_next(node))
            *(struct word *)g_tree_node_value(node) = (struct word){GARBAGE, image->next};
        return;
    }
    struct word *word = NULL;
    for (uint32_t i = 0; i < access->bytes; i++) {
        uint64_t at = access->address + i, start = at - at % WORD_BYTES;
        if ((!word || at == start) && !(word = g_tree_lookup(image->words, KEY(start))))
            g_tree_insert(image->words, KEY(start), word = g_new0(struct word, 1));
        unsigned shift = 8 * (unsigned)(at - start);
        word->value = (word->value & ~(0xffu << shift)) | (uint32_t)(access->value >> 8 * i & 0xff)
                                                              << shift;
        word->writer = image->next;
    }
}

static void cover(struct image *image, struct payload payload)
{
    for (uint64_t at; (at = address_of(g_tree_lower_bound(image->words, KEY(payload.address)))) &&
                      at < payload.address + payload.size;)
        g_tree_remove(image->words, KEY(at));
}

/* A block is the allocator's again from the start of the request that frees or resizes it. */
static void release(struct image *image, uint32_t op)
{
    struct payload *slot = &image->slots[image->trace->ops[op].slot];
    if (slot->op != op && g_tree_lookup(image->live, KEY(slot->address)) == slot)
        g_tree_remove(image->live, KEY(slot->address));
}

static void take_return(struct image *image, const struct access *access)
{
    image->heap_end = image->seen->heap_base + access->value;
    if (access->op == ACCESS_IN_INIT)
        return;
    const struct op *op = &image->trace->ops[access->op];
    struct payload *slot = &image->slots[op->slot];
    *slot = image->returned =
        (struct payload){access->address, access->address ? op->size : 0, access->op};
    if (slot->size)
        g_tree_insert(image->live, KEY(slot->address), slot);
}

const struct access *image_step(struct image *image)
{
    if (image->next == image->seen->count)
        return NULL;
    const struct access *access = &image->seen->accesses[image->next];
    if (image->returned.size)
        cover(image, image->returned);
    image->returned.size = 0;
    if (access->pass != image->pass)
        g_tree_remove_all(image->live);
    image->pass = access->pass;
    if (access->op != ACCESS_IN_INIT && (!image->next || access[-1].op != access->op))
        release(image, access->op);
    if (access_is_store(access))
        store(image, access);
    else if (access->kind == ACCESS_RETURN)
        take_return(image, access);
    image->next++;
    return access;
}

const struct word *image_old_word(const struct image *image, uint64_t address)
{
    return g_tree_lookup(image->words, KEY(address - address % WORD_BYTES));
}

const struct word *image_word(const struct image *image, uint64_t address)
{
    const struct word *word = image_old_word(image, address);
    return word && image->seen->accesses[word->writer].pass == image->pass ? word : NULL;
}

uint32_t image_writer(const struct image *image, uint64_t address)
{
    const struct word *word = image_word(image, address);
    return word ? word->writer : NO_ACCESS;
}

static GTreeNode *last_node_below(GTree *tree, uint64_t address)
{
    GTreeNode *above = g_tree_lower_bound(tree, KEY(address));
    return above ? g_tree_node_previous(above) : g_tree_node_last(tree);
}

uint64_t image_word_below(const struct image *image, uint64_t address)
{
    return address_of(last_node_below(image->words, address));
}

uint64_t image_word_above(const struct image *image, uint64_t address)
{
    return address_of(g_tree_upper_bound(image->words, KEY(address)));
}

const struct payload *image_payload_from(const struct image *image, uint64_t address)
{
    GTreeNode *node = last_node_below(image->live, address);
    const struct payload *below = node ? g_tree_node_value(node) : NULL;
    if (below && below->address + below->size > address)
        return below;
    node = g_tree_lower_bound(image->live, KEY(address));
    return node ? g_tree_node_value(node) : NULL;
}
