#include "trace/trace.h"
#include "trace/history.h"
#include "trace/playhead.h"
#include "util/error.h"
#include "util/files.h"
#include "util/map.h"
#include "util/random.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

/* From `op` on, requests stand on consecutive lines from `line`. */
struct line_mark {
    uint32_t op, line;
};

struct trace_builder {
    struct trace *trace;
    struct map slot_of; /* live blocks, by id + 1 */
    GArray *slot_sizes, *spare_slots;
    struct history *history; /* NULL for format 1 */
    uint64_t live_bytes;
    uint32_t last_line;
    unsigned pending_count;
    struct op pending[4096]; /* writing a memory file is faster than faulting it in */
};

static size_t mapped_bytes(const struct trace *trace)
{
    return trace_file_bytes(trace->op_count, trace->cue_count);
}

void trace_free(struct trace *trace)
{
    if (!trace)
        return;
    munmap(trace->ops, mapped_bytes(trace));
    close(trace->fd);
    g_array_unref(trace->ids);
    g_array_unref(trace->line_marks);
    g_free(trace->witness.command);
    g_free(trace);
}

int64_t trace_stated_threads(const struct trace *trace)
{
    if (trace->cue_count)
        return trace->thread_count;
    return trace->merged_threads ? (int64_t)trace->merged_threads : -1;
}

double trace_duration_secs(const struct trace *trace)
{
    return trace->duration_ms ? (double)trace->duration_ms / 1e3 : NAN;
}

struct request trace_request(const struct trace *trace, uint32_t op)
{
    const struct op *stored = &trace->ops[op];
    return (struct request){stored->kind, g_array_index(trace->ids, uint64_t, op), stored->size,
                            UINT64_C(1) << stored->align_log2};
}

uint32_t trace_line(const struct trace *trace, uint32_t op)
{
    const struct line_mark *mark =
        &g_array_index(trace->line_marks, struct line_mark, trace->line_marks->len - 1);
    while (mark->op > op)
        mark--;
    return mark->line + (op - mark->op);
}

#define NO_ROOM "cannot hold a trace in memory"

struct trace_builder *trace_builder_new(void)
{
    struct trace *trace = g_new0(struct trace, 1);
    trace->fd = memfd_create("trace", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    require(trace->fd >= 0, NO_ROOM);
    trace->thread_count = 1;
    trace->witness = WITNESS_NONE;
    trace->ids = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    trace->line_marks = g_array_new(FALSE, FALSE, sizeof(struct line_mark));
    struct trace_builder *builder = g_new0(struct trace_builder, 1);
    builder->trace = trace;
    map_init(&builder->slot_of);
    builder->slot_sizes = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(uint64_t)), 1);
    builder->spare_slots = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    return builder;
}

static void flush(struct trace_builder *builder)
{
    size_t bytes = builder->pending_count * sizeof(struct op);
    require(file_write_all(builder->trace->fd, builder->pending, bytes), NO_ROOM);
    builder->pending_count = 0;
}

/* Only an error needs this, so it searches instead of costing every request a table entry. */
static uint32_t last_line_of(const struct trace *trace, uint64_t id)
{
    for (uint32_t op = trace->op_count; op-- > 0;)
        if (g_array_index(trace->ids, uint64_t, op) == id)
            return trace_line(trace, op);
    return 0;
}

static bool validate(const struct trace_builder *builder, struct request request, uint32_t slot,
                     GError **error)
{
    const struct trace *trace = builder->trace;
    if (trace->op_count == TRACE_MAX_REQUESTS)
        return fail(error, "a trace holds at most 100,000,000 requests; use a shorter one");
    if (request.kind == OP_FREE && !slot) {
        uint32_t line = last_line_of(trace, request.id);
        return line
                   ? fail(error, "block %" PRIu64 " was already freed at line %u; remove one free",
                          request.id, line)
                   : fail(error, "block %" PRIu64 " was never allocated; check its id", request.id);
    }
    if (slot && request.kind != OP_FREE && request.kind != OP_REALLOC)
        return fail(error, "block %" PRIu64 " is still live from line %u; free it or use a new id",
                    request.id, last_line_of(trace, request.id));
    uint64_t alignment = request.alignment;
    if (request.kind == OP_MEMALIGN &&
        (!alignment || alignment & (alignment - 1) || alignment > TRACE_MAX_ALIGNMENT))
        return fail(error, "the alignment must be a power of two, 1 GiB at most");
    uint64_t others = builder->live_bytes - g_array_index(builder->slot_sizes, uint64_t, slot);
    if (request.size > TRACE_MAX_NUMBER - others)
        return fail(error, "more than 2^63 - 1 bytes would be live; use smaller sizes");
    return !builder->history || history_expects_request(builder->history, error);
}

static uint32_t take_slot(struct trace_builder *builder)
{
    GArray *spare = builder->spare_slots;
    uint32_t slot = builder->slot_sizes->len;
    if (spare->len)
        slot = g_array_index(spare, uint32_t, --spare->len);
    else
        g_array_set_size(builder->slot_sizes, slot + 1);
    return slot;
}

static void account(struct trace_builder *builder, const struct op *op)
{
    struct trace *trace = builder->trace;
    uint64_t *size = &g_array_index(builder->slot_sizes, uint64_t, op->slot);
    builder->live_bytes += op->size - *size;
    *size = op->size;
    if (builder->live_bytes > trace->peak_bytes) {
        trace->peak_bytes = builder->live_bytes;
        trace->peak_op = trace->op_count;
    }
    trace->largest_bytes = MAX(trace->largest_bytes, op->size);
    trace->requested_bytes += (double)(int64_t)op->size;
    trace->kinds |= 1u << op->kind;
    /* Baselines store this hash: a change to it, or to how slots are chosen, outdates them. */
    uint64_t shape = (uint64_t)op->slot << 16 | (uint64_t)op->align_log2 << 8 | op->kind;
    trace->hash = random_mix(trace->hash + random_mix(op->size + RANDOM_STEP) + shape);
}

bool trace_builder_add(struct trace_builder *builder, struct request request, uint32_t line,
                       GError **error)
{
    struct trace *trace = builder->trace;
    if (request.kind == OP_FREE || request.kind == OP_FREE_NULL)
        request.size = 0;
    if (request.kind == OP_FREE_NULL)
        request.id = UINT64_MAX;
    struct map_cell *cell = map_find(&builder->slot_of, request.id + 1);
    struct op op = {.size = request.size, .kind = (uint8_t)request.kind};
    op.slot = cell->key ? (uint32_t)cell->value : 0;
    if (!validate(builder, request, op.slot, error))
        return false;
    if (request.kind == OP_MEMALIGN)
        op.align_log2 = (uint8_t)__builtin_ctzll(request.alignment);
    if (op.slot && op_ends_block(&op)) {
        map_remove(&builder->slot_of, cell);
        g_array_append_val(builder->spare_slots, op.slot);
    } else if (!op.slot && !op_ends_block(&op)) {
        op.slot = take_slot(builder);
        map_fill(&builder->slot_of, cell, request.id + 1, op.slot);
    }
    account(builder, &op);
    if (builder->history)
        history_add_request(builder->history, trace->op_count, op.slot);

    line = line ? line : builder->last_line + 1;
    if (line != builder->last_line + 1 || trace->op_count == 0)
        g_array_append_vals(trace->line_marks, &(struct line_mark){trace->op_count, line}, 1);
    builder->last_line = line;
    g_array_append_val(trace->ids, request.id);
    trace->op_count++;
    builder->pending[builder->pending_count++] = op;
    if (builder->pending_count == G_N_ELEMENTS(builder->pending))
        flush(builder);
    return true;
}

void trace_builder_allow_remarks(struct trace_builder *builder)
{
    builder->history = history_new();
}

bool trace_builder_remark(struct trace_builder *builder, struct remark remark, GError **error)
{
    uint32_t slot = 0;
    if (remark.kind == CUE_WRITTEN) {
        const struct map_cell *cell = map_find(&builder->slot_of, remark.id + 1);
        if (!cell->key)
            return fail(error, "block %" PRIu64 " is not live; check its id", remark.id);
        slot = (uint32_t)cell->value;
        uint64_t size = g_array_index(builder->slot_sizes, uint64_t, slot);
        if (remark.amount > size)
            return fail(error, "block %" PRIu64 " has only %s; write no more than that", remark.id,
                        text_counted(size, "byte"));
    }
    return history_add(builder->history, remark, builder->trace->op_count, slot, error);
}

void trace_builder_expect(const struct trace_builder *builder, uint64_t id)
{
    map_prefetch(&builder->slot_of, id + 1);
}

/* An empty request and an empty cue end the lists, so that an empty trace can be mapped too. */
static void write_cues(struct trace_builder *builder)
{
    struct trace *trace = builder->trace;
    g_autoptr(GArray) cues =
        history_finish(builder->history ? builder->history : history_new(), trace);
    for (guint i = 0; i < cues->len; i++) {
        const struct cue *cue = &g_array_index(cues, struct cue, i);
        uint64_t amount = cue->kind == CUE_TIME || cue->kind == CUE_WRITTEN ? cue->value : 0;
        uint64_t shape = (uint64_t)cue->op << 32 | (uint64_t)cue->place << 2 | cue->kind;
        trace->hash = random_mix(trace->hash + random_mix(amount + RANDOM_STEP) + shape);
    }
    g_array_append_vals(cues, &(struct cue){.op = UINT32_MAX}, 1);
    require(file_write_all(trace->fd, &(struct op){0}, sizeof(struct op)) &&
                file_write_all(trace->fd, cues->data, cues->len * sizeof(struct cue)),
            NO_ROOM);
}

static void find_written_peak(struct trace *trace)
{
    if (!trace->cue_count) {
        trace->written_peak_bytes = trace->peak_bytes;
        trace->written_peak_op = trace->peak_op;
        return;
    }
    g_auto(Playhead) head = playhead_begin(trace);
    while (playhead_step(&head))
        if (head.live_bytes > trace->written_peak_bytes) {
            trace->written_peak_bytes = head.live_bytes;
            trace->written_peak_op = head.done - 1;
        }
}

struct trace *trace_builder_finish(struct trace_builder *builder)
{
    struct trace *trace = builder->trace;
    flush(builder);
    trace->slot_count = builder->slot_sizes->len;
    write_cues(builder);
    /* Sealed, it cannot be changed by one allocator for the next. */
    require(fcntl(trace->fd, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_SHRINK | F_SEAL_GROW) == 0,
            NO_ROOM);
    trace->ops = mmap(NULL, mapped_bytes(trace), PROT_READ, MAP_PRIVATE, trace->fd, 0);
    require(trace->ops != MAP_FAILED, NO_ROOM);
    map_clear(&builder->slot_of);
    g_array_unref(builder->slot_sizes);
    g_array_unref(builder->spare_slots);
    g_free(builder);
    trace->cues = cues_after(trace->ops, trace->op_count);
    find_written_peak(trace);
    return trace;
}

struct trace *trace_prefix(const struct trace *trace, uint32_t count)
{
    struct trace_builder *builder = trace_builder_new();
    for (uint32_t op = 0; op < count; op++)
        trace_builder_add(builder, trace_request(trace, op), trace_line(trace, op), NULL);
    struct trace *prefix = trace_builder_finish(builder);
    prefix->name = trace->name;
    prefix->has_heap_limit = trace->has_heap_limit;
    return prefix;
}
