#include "trace/course.h"
#include "util/error.h"
#include "util/text.h"

#define MDRIVER_HEAP_BYTES (20 << 20)

/* Each block gets an id of its own. mdriver fills a block with its id's low byte, and after a
 * realloc compares that with a signed char; so blocks that are resized take the first ids whose
 * low byte is below 128, and the others take the rest. */
struct numbering {
    uint64_t resized_count, next_resized, next_other;
};

static uint64_t next_id(struct numbering *ids, bool is_resized)
{
    if (is_resized) {
        uint64_t rank = ids->next_resized++;
        return rank / 128 * 256 + rank % 128;
    }
    while (ids->next_other % 256 < 128 &&
           ids->next_other / 256 * 128 + ids->next_other % 256 < ids->resized_count)
        ids->next_other++;
    return ids->next_other++;
}

/* Marks each request that starts a block which is later resized, and counts them. */
static uint64_t find_resized(const struct trace *trace, bool *is_resized)
{
    g_autofree uint32_t *starts = g_new0(uint32_t, trace->slot_count); /* the request + 1 */
    uint64_t count = 0;
    for (uint32_t i = 0; i < trace->op_count; i++) {
        uint32_t *start = &starts[trace->ops[i].slot];
        if (op_ends_block(&trace->ops[i])) {
            *start = 0;
        } else if (!*start) {
            *start = i + 1;
        } else if (!is_resized[*start - 1]) {
            is_resized[*start - 1] = true;
            count++;
        }
    }
    return count;
}

struct changes {
    uint64_t respelled[OP_KINDS], empty_count, dropped_count;
};

static void describe(const struct changes *changes, const struct trace *course, GString *losses)
{
    const struct {
        uint64_t count;
        const char *what;
    } lines[] = {
        {changes->respelled[OP_CALLOC], "callocs that become mallocs"},
        {changes->respelled[OP_MEMALIGN], "aligned allocations that become mallocs"},
        {changes->respelled[OP_REALLOC],
         "reallocs of NULL or to 0 bytes that become mallocs or frees"},
        {changes->empty_count, "requests for 0 bytes that ask for 1"},
        {changes->dropped_count, "frees of NULL that are left out"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        if (lines[i].count)
            g_string_append_printf(losses, "%s: %s\n", lines[i].what, text_count(lines[i].count));
    if (course->peak_bytes > MDRIVER_HEAP_BYTES)
        g_string_append_printf(losses,
                               "the peak, %s, is above the 20 MiB heap of the 2002 mdriver; raise "
                               "MAX_HEAP in its config.h\n",
                               text_size(course->peak_bytes));
}

static bool rewrite(const struct trace *trace, struct trace_builder *builder,
                    struct changes *changes, GError **error)
{
    g_autofree bool *is_resized = g_new0(bool, trace->op_count);
    g_autofree uint64_t *live_ids = g_new0(uint64_t, trace->slot_count); /* the id + 1 */
    struct numbering ids = {.resized_count = find_resized(trace, is_resized)};
    for (uint32_t i = 0; i < trace->op_count; i++) {
        const struct op *op = &trace->ops[i];
        uint64_t *live_id = &live_ids[op->slot];
        if (op->size > INT32_MAX)
            return fail(error,
                        "%s: request %u is for %s, and mdriver reads sizes below 2 GiB; keep "
                        "this trace in bench's own format",
                        trace->name, i, text_size(op->size));
        if (!op->slot) {
            changes->dropped_count++;
            continue;
        }
        enum op_kind kind = op_ends_block(op) ? OP_FREE : *live_id ? OP_REALLOC : OP_MALLOC;
        if (kind == OP_MALLOC)
            *live_id = next_id(&ids, is_resized[i]) + 1;
        changes->respelled[op->kind] += kind != op->kind;
        changes->empty_count += kind == OP_MALLOC && !op->size;
        struct request request = {.kind = kind, .id = *live_id - 1, .size = MAX(op->size, 1)};
        if (!trace_builder_add(builder, request, 0, error))
            return false;
        if (kind == OP_FREE)
            *live_id = 0;
    }
    return changes->dropped_count < trace->op_count ||
           fail(error, "%s: it allocates nothing, and mdriver needs a block; add one", trace->name);
}

struct trace *trace_for_course(const struct trace *trace, GString *losses, GError **error)
{
    struct changes changes = {0};
    struct trace_builder *builder = trace_builder_new();
    bool is_rewritten = rewrite(trace, builder, &changes, error);
    g_autoptr(Trace) course = trace_builder_finish(builder);
    if (!is_rewritten)
        return NULL;
    course->name = trace->name;
    if (trace_format(trace) == 2)
        g_string_append(losses, "threads, times and written sizes are left out\n");
    describe(&changes, course, losses);
    return g_steal_pointer(&course);
}
