#include "check/workloads.h"
#include "check/script.h"
#include "trace/collect.h"
#include "trace/generate.h"
#include "util/list.h"
#include "util/random.h"
#include "util/text.h"

enum { SEEDS = 4 };

static const struct workload {
    const char *name;
    const char *settings; /* of the churn pattern */
    bool has_edge_cases;
} workloads[] = {
    {"a few blocks resized", "count=60 live=4 max=8192 realloc=50", false},
    {"tiny sizes", "count=600 live=40 max=24 realloc=20", false},
    {"small sizes, no realloc", "count=1500 live=200 max=600 realloc=0", false},
    {"many blocks resized both ways", "count=1500 live=100 max=8192 realloc=50", false},
    {"huge sizes", "count=40 live=4 min=4000 max=1500000 realloc=30", false},
    {"all sizes", "count=1500 live=150 max=131072 realloc=25", false},
    {"the contract's edge cases", "count=800 live=50 max=4096 realloc=20", true},
};

/* No edition says what a request for 0 bytes must do, and only some promise free(NULL). */
static void keep_to_contract(const struct terms *terms, const struct plugin *plugin, GArray *script)
{
    bool frees_null =
        terms->edition.frees_null || plugin->item || !plugin->interface->has_simulated_heap;
    guint kept = 0;
    for (guint i = 0; i < script->len; i++) {
        struct request *request = &script_step(script, i)->request;
        if ((request->kind == OP_CALLOC && !plugin->has_calloc) ||
            (request->kind == OP_MEMALIGN && !plugin->has_memalign))
            request->kind = OP_MALLOC;
        if (request->kind == OP_FREE_NULL && !frees_null)
            continue;
        if (request->kind != OP_FREE_NULL && script_step(script, i)->is_first)
            request->size = MAX(request->size, 1);
        *script_step(script, kept++) = *script_step(script, i);
    }
    g_array_set_size(script, kept);
}

/* Turns some requests into realloc of NULL, realloc to 0, calloc, memalign and free of NULL. */
static void add_edge_cases(GArray *script, uint64_t random)
{
    static const enum op_kind births[] = {OP_MALLOC, OP_REALLOC, OP_CALLOC, OP_MEMALIGN};
    for (guint i = 0; i < script->len; i++) {
        struct request *request = &script_step(script, i)->request;
        uint64_t choice = random_between(&random, 0, 3);
        request->alignment = UINT64_C(1) << random_between(&random, 4, 12);
        if (request->kind == OP_MALLOC)
            request->kind = births[choice];
        else if (request->kind == OP_FREE && choice == 0)
            request->kind = OP_REALLOC;
    }
    g_array_insert_vals(script, script->len / 2, &(struct step){{.kind = OP_FREE_NULL}, true}, 1);
}

static void add_trace(const struct terms *terms, const struct plugin *plugin, GArray *script,
                      const char *name, GPtrArray *traces)
{
    keep_to_contract(terms, plugin, script);
    struct trace *trace = script_to_trace(script);
    trace->name = text_intern(name);
    if (!plugin->interface->has_simulated_heap || plugin->item || terms_heap_limit(terms, trace))
        list_add(traces, trace);
    else
        trace_free(trace);
}

GPtrArray *workloads_seeded(const struct plugin *plugin, const struct terms *terms, uint64_t seed)
{
    GPtrArray *traces = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(workloads) * SEEDS; i++) {
        const struct workload *workload = &workloads[i / SEEDS];
        uint64_t own_seed = random_mix(seed) + i;
        g_auto(GStrv) settings = g_strsplit(workload->settings, " ", -1);
        g_autoptr(Trace) trace =
            trace_generate("churn", (const char *const *)settings, own_seed, NULL);
        g_autoptr(GArray) script = script_from_trace(trace);
        if (workload->has_edge_cases)
            add_edge_cases(script, own_seed);
        add_trace(terms, plugin, script, text_format("the workload \"%s\"", workload->name),
                  traces);
    }
    return traces;
}

GPtrArray *workloads_of_programs(const struct plugin *plugin, const struct terms *terms,
                                 GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_autoptr(GPtrArray) loaded = g_ptr_array_new_with_free_func((GDestroyNotify)trace_free);
    if (!collect_suite("programs", paths, error) || !collect_load(paths, loaded, error))
        return NULL;
    GPtrArray *traces = g_ptr_array_new();
    list_each (const struct trace, trace, loaded) {
        g_autoptr(GArray) script = script_from_trace(trace);
        add_trace(terms, plugin, script, trace->name, traces);
    }
    return traces;
}
