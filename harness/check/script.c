#include "check/script.h"

GArray *script_from_trace(const struct trace *trace)
{
    GArray *script = g_array_sized_new(FALSE, FALSE, sizeof(struct step), trace->op_count);
    g_autofree uint64_t *id_in_slot = g_new0(uint64_t, trace->slot_count); /* 0: empty */
    uint64_t last_id = 0;
    for (uint32_t i = 0; i < trace->op_count; i++) {
        const struct op *op = &trace->ops[i];
        struct step step = {trace_request(trace, i), !id_in_slot[op->slot]};
        step.request.id = step.is_first ? ++last_id : id_in_slot[op->slot];
        id_in_slot[op->slot] = op_ends_block(op) ? 0 : step.request.id;
        g_array_append_val(script, step);
    }
    return script;
}

struct trace *script_to_trace(const GArray *script)
{
    struct trace_builder *builder = trace_builder_new();
    g_autoptr(GHashTable) dense_ids = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < script->len; i++) {
        const struct step *step = script_step(script, i);
        struct request request = step->request;
        void *key = (void *)(uintptr_t)request.id, *id = NULL;
        if (request.kind != OP_FREE_NULL &&
            !g_hash_table_lookup_extended(dense_ids, key, NULL, &id)) {
            if (!step->is_first && request.size == 0)
                continue;
            request.kind = step->is_first ? request.kind : OP_MALLOC;
            id = GUINT_TO_POINTER(g_hash_table_size(dense_ids));
            g_hash_table_insert(dense_ids, key, id);
        }
        request.id = (uintptr_t)id;
        trace_builder_add(builder, request, 0, NULL);
    }
    struct trace *trace = trace_builder_finish(builder);
    trace->has_heap_limit = true;
    trace->name = "a shrunk trace";
    return trace;
}
