#include "explain/account.h"
#include "explain/losses.h"
#include "model/schema.h"
#include "model/score.h"
#include "util/list.h"
#include <math.h>

enum { SAMPLE_BLOCKS = 4, MAX_OVERHEAD = 80, SIZE_CLASSES = 65 };

static const char *const part_words[PART_KINDS + 1] = {
    "", "payload", "tags", "padding", "tables", "free", "overhead", "holes", "top", "later-growth"};
static const char *const evidence_words[] = {"addresses", "walker", NULL};
static const char *const request_words[] = {OP_NAMES, NULL};

#define F(...) FIELD(struct part, __VA_ARGS__)
static const struct schema part_schema =
    SCHEMA(struct part, F(kind, ENUM, .words = part_words), F(bytes, INT), F(index_points, REAL));
#undef F

#define F(member) FIELD(struct growth, member, INT)
static const struct schema growth_schema =
    SCHEMA(struct growth, FIELD(struct growth, request, ENUM, .words = request_words), F(count),
           F(grown_bytes), F(min_size), F(max_size), F(first_op), F(first_line));
#undef F

#define F(member) FIELD(struct stretch, member, INT)
static const struct schema stretch_schema =
    SCHEMA(struct stretch, F(offset), F(size), F(gap_bytes));
#undef F

#define F(member) FIELD(struct holes, member, INT)
static const struct schema holes_schema =
    SCHEMA(struct holes, F(count), F(typical_bytes), F(largest_bytes));
#undef F

#define F(member) FIELD(struct reallocs, member, INT)
static const struct schema reallocs_schema =
    SCHEMA(struct reallocs, F(count), F(moves), F(copied_bytes));
#undef F

#define F(...) FIELD(struct account, __VA_ARGS__)
static const struct schema account_schema = SCHEMA(
    struct account, F(schema, INT), F(allocator, NAME), F(bits, INT), F(trace, NAME), F(ops, INT),
    F(peak_op, INT), F(peak_line, INT), F(peak_bytes, INT), F(heap_bytes, INT), F(util, REAL),
    F(live_blocks, INT), F(basis, ENUM, .words = evidence_words),
    F(parts, LIST, .schema = &part_schema), F(holes, STRUCT, .schema = &holes_schema),
    F(sample, LIST, .schema = &stretch_schema), F(growths, INT),
    F(needless_growths, LIST, .schema = &growth_schema),
    F(reallocs, STRUCT, .schema = &reallocs_schema), F(largest_loss, ENUM, .words = part_words),
    F(summary, TEXT), F(shortage, TEXT), F(filled, OPTIONAL, .schema = &fault_schema),
    F(work, OPTIONAL, .schema = &effort_schema), F(ranking, LIST, .schema = &loss_schema));
#undef F

void account_free(struct account *account) { schema_free(&account_schema, account); }
char *account_to_json(const struct account *account)
{
    return schema_write(&account_schema, account, ".");
}

static int compare_int64(const void *a, const void *b)
{
    int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

/* The blocks live at the peak, in address order; the last one's gap reaches the end of the heap. */
static GArray *blocks_at_peak(const struct trace *trace, const struct placed *steps)
{
    g_autofree struct stretch *slots = g_new0(struct stretch, trace->slot_count);
    for (uint32_t i = 0; i <= trace->peak_op; i++)
        slots[trace->ops[i].slot] =
            (struct stretch){(int64_t)steps[i].offset, (int64_t)trace->ops[i].size, 0};
    GArray *blocks = g_array_new(FALSE, FALSE, sizeof(struct stretch));
    for (uint32_t slot = 0; slot < trace->slot_count; slot++)
        if (slots[slot].size)
            g_array_append_val(blocks, slots[slot]);
    g_array_sort(blocks, compare_int64);
    int64_t above = (int64_t)steps[trace->peak_op].heap_bytes;
    for (guint i = blocks->len; i-- > 0;) {
        struct stretch *block = &g_array_index(blocks, struct stretch, i);
        block->gap_bytes = above - block->offset - block->size;
        above = block->offset;
    }
    return blocks;
}

static void add_part(struct account *account, enum part_kind kind, int64_t bytes)
{
    list_add(account->parts, g_memdup2(&(struct part){kind, bytes, NAN, NAN}, sizeof(struct part)));
}

static struct layout infer_layout(const GArray *blocks, int64_t alignment)
{
    int64_t gap = MAX_OVERHEAD, stride = MAX_OVERHEAD;
    for (guint i = 0; i + 1 < blocks->len; i++) {
        const struct stretch *block = &g_array_index(blocks, struct stretch, i);
        gap = MIN(gap, block->gap_bytes);
        stride = MIN(stride, block->size <= alignment ? block->size + block->gap_bytes : stride);
    }
    return (struct layout){alignment, gap < MAX_OVERHEAD ? gap : alignment,
                           stride < MAX_OVERHEAD ? stride : 0};
}

static int64_t block_bytes(struct layout layout, int64_t size)
{
    int64_t bytes =
        (size + layout.tag_bytes + layout.alignment - 1) / layout.alignment * layout.alignment;
    return size ? MAX(bytes, layout.least_block) : 0;
}

static void take_sample(struct account *account, const GArray *blocks)
{
    guint centre = 0;
    while (centre + 1 < blocks->len &&
           g_array_index(blocks, struct stretch, centre).gap_bytes != account->holes.typical_bytes)
        centre++;
    guint first = MIN(centre, MAX(blocks->len, SAMPLE_BLOCKS) - SAMPLE_BLOCKS);
    for (guint i = first; i < MIN(first + SAMPLE_BLOCKS, blocks->len); i++)
        list_add(account->sample,
                 g_memdup2(&g_array_index(blocks, struct stretch, i), sizeof(struct stretch)));
}

/* Returns the bytes in holes, which include the stretch below the first block. The typical hole is
 * the one that the middle byte of them all lies in. */
static int64_t find_holes(struct account *account, const GArray *blocks, struct layout layout)
{
    g_autoptr(GArray) holes = g_array_new(FALSE, FALSE, sizeof(int64_t));
    /* A gap that could hold the tags, the padding and a least free block too. */
    int64_t smallest = layout.tag_bytes + layout.alignment + 16, total = 0, seen = 0;
    for (guint i = 0; i < blocks->len; i++) {
        const struct stretch *block = &g_array_index(blocks, struct stretch, i);
        int64_t below = i ? block[-1].gap_bytes : block->offset;
        if (below >= (i ? smallest : 4 * MAX_OVERHEAD)) {
            g_array_append_val(holes, below);
            total += below;
        }
    }
    g_array_sort(holes, compare_int64);
    account->holes = (struct holes){holes->len, -1, -1};
    for (guint i = 0; i < holes->len; i++) {
        account->holes.largest_bytes = g_array_index(holes, int64_t, i);
        if (2 * seen < total)
            account->holes.typical_bytes = account->holes.largest_bytes;
        seen += account->holes.largest_bytes;
    }
    take_sample(account, blocks);
    return total;
}

static void split_by_walk(struct account *account, const struct survey *survey, uint64_t heap)
{
    add_part(account, PART_TAGS, (int64_t)survey->tag_bytes);
    add_part(account, PART_PADDING,
             (int64_t)(survey->used_bytes - survey->tag_bytes) - account->peak_bytes);
    add_part(account, PART_TABLES, (int64_t)(heap - survey->used_bytes - survey->free_bytes));
    add_part(account, PART_FREE, (int64_t)survey->free_bytes);
}

static struct layout split_heap(struct account *account, const struct trace *trace,
                                const struct survey *survey)
{
    g_autoptr(GArray) blocks = blocks_at_peak(trace, survey->steps);
    int64_t heap = (int64_t)survey->steps[trace->peak_op].heap_bytes;
    struct layout layout = infer_layout(blocks, survey->alignment);
    int64_t hole_bytes = find_holes(account, blocks, layout);
    int64_t top =
        blocks->len ? g_array_index(blocks, struct stretch, blocks->len - 1).gap_bytes : heap;
    int64_t overhead = heap - account->peak_bytes - hole_bytes - top;
    account->live_blocks = blocks->len;
    add_part(account, PART_PAYLOAD, account->peak_bytes);
    account->basis = survey->is_walked ? BY_WALKER : BY_ADDRESSES;
    if (survey->is_walked) {
        split_by_walk(account, survey, (uint64_t)heap);
    } else {
        add_part(account, PART_OVERHEAD, overhead);
        add_part(account, PART_HOLES, hole_bytes);
        add_part(account, PART_TOP, top);
    }
    add_part(account, PART_LATER_GROWTH, account->heap_bytes - heap);
    return layout;
}

static void price_parts(struct account *account, const struct scoring *scoring,
                        unsigned scored_count)
{
    int64_t most = 0;
    for (guint i = 1; i < account->parts->len; i++) {
        struct part *part = account->parts->pdata[i];
        double util = (double)account->peak_bytes / (double)(account->heap_bytes - part->bytes);
        double range = scoring->util_max - scoring->util_min,
               full_points = scoring_index(scoring, scoring->util_max, 0, 0).util;
        part->index_points = scoring_index(scoring, util, 0, 0).util -
                             scoring_index(scoring, account->util, 0, 0).util;
        part->points_in_mean =
            fmin(full_points * (util - account->util) / scored_count / range, full_points);
        part->index_points = account->is_pool ? NAN : part->index_points;
        if (part->bytes > most) {
            most = part->bytes;
            account->largest_loss = part->kind;
        }
    }
}

static void note_growth(struct growth *growth, const struct trace *trace, uint32_t op,
                        int64_t bytes)
{
    int64_t size = (int64_t)trace->ops[op].size;
    if (!growth->count++)
        *growth = (struct growth){trace->ops[op].kind, 1, 0, size, size, op, trace_line(trace, op)};
    growth->grown_bytes += bytes;
    growth->min_size = MIN(growth->min_size, size);
    growth->max_size = MAX(growth->max_size, size);
}

static int largest_growth_first(const void *a, const void *b)
{
    return compare_int64(&(*(struct growth *const *)b)->grown_bytes,
                         &(*(struct growth *const *)a)->grown_bytes);
}

/* A growing block is one story whatever its size; other requests are grouped by powers of two. */
static void follow_requests(struct account *account, const struct trace *trace,
                            const struct survey *survey, struct layout layout)
{
    g_autofree struct stretch *slots = g_new0(struct stretch, trace->slot_count);
    g_autofree struct growth *groups = g_new0(struct growth, OP_KINDS * SIZE_CLASSES);
    int64_t heap = (int64_t)survey->first_heap_bytes, taken = 0;
    account->growths = 0;
    account->reallocs = (struct reallocs){0};
    for (uint32_t i = 0; i < trace->op_count; i++) {
        const struct op *op = &trace->ops[i];
        struct stretch old = slots[op->slot],
                       new = {(int64_t)survey->steps[i].offset, (int64_t)op->size, 0};
        int64_t grown = (int64_t)survey->steps[i].heap_bytes - heap;
        int64_t needed = block_bytes(layout, new.size) - block_bytes(layout, old.size);
        account->growths += grown > 0;
        if (grown > 0 && heap - taken - MAX_OVERHEAD >= needed)
            note_growth(&groups[op->kind * SIZE_CLASSES + (old.size ? 0 : g_bit_storage(op->size))],
                        trace, i, grown);
        if (old.size && new.size) {
            account->reallocs.count++;
            account->reallocs.moves += new.offset != old.offset;
            account->reallocs.copied_bytes +=
                new.offset != old.offset ? MIN(old.size, new.size) : 0;
        }
        heap += grown;
        taken += needed;
        slots[op->slot] = new;
    }
    for (int i = 0; i < OP_KINDS * SIZE_CLASSES; i++)
        if (groups[i].count)
            list_add(account->needless_growths, g_memdup2(&groups[i], sizeof *groups));
    g_ptr_array_sort(account->needless_growths, largest_growth_first);
}

struct account *account_new(struct subject subject, const struct survey *survey,
                            unsigned scored_count)
{
    const struct plugin *plugin = subject.plugin;
    const struct trace *trace = subject.trace;
    struct account *account = schema_new(&account_schema);
    account->schema = RESULTS_SCHEMA;
    account->allocator = plugin->name;
    account->bits = plugin->bits;
    account->is_pool = subject_has_pool(subject);
    account->trace = trace->name;
    account->ops = trace->op_count;
    account->peak_op = trace->peak_op;
    account->peak_line = trace_line(trace, trace->peak_op);
    account->peak_bytes = (int64_t)trace->peak_bytes;
    account->heap_bytes = (int64_t)survey->heap_bytes;
    account->util = (double)account->peak_bytes / (double)account->heap_bytes;
    account->layout = split_heap(account, trace, survey);
    follow_requests(account, trace, survey, account->layout);
    price_parts(account, &subject.terms->edition.scoring, scored_count);
    return account;
}
