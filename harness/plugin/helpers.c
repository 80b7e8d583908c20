#include "plugin/helpers.h"
#include "plugin/object.h"
#include "util/list.h"

/* What it calls, and the functions of the interface, if it does not define them. */
static bool fills_gap(const struct object *library, const struct object *helper)
{
    g_autoptr(GPtrArray) imports = object_dynamic_names(library, false);
    g_autoptr(GPtrArray) exports = object_dynamic_names(library, true);
    g_autoptr(GPtrArray) offered = object_dynamic_names(helper, true);
    list_each (const char, name, offered)
        if (list_has(imports, name) || (g_str_has_prefix(name, "mm_") && !list_has(exports, name)))
            return true;
    return false;
}

static bool is_needed(const struct compilation *job, const char *candidate, GError **error)
{
    struct compilation alone = *job;
    alone.source = candidate;
    alone.helpers = NULL;
    if (!compile(&alone, error) || !alone.output)
        return false;
    g_autoptr(Object) library = object_open(job->output, error);
    g_autoptr(Object) helper = library ? object_open(alone.output, error) : NULL;
    return helper && fills_gap(library, helper);
}

bool helpers_add(struct compilation *job, const GPtrArray *candidates, GPtrArray *chosen,
                 GError **error)
{
    GError *trouble = NULL;
    job->helpers = chosen;
    for (guint i = 0; i < candidates->len && job->output && !trouble; i++) {
        const char *candidate = candidates->pdata[i];
        if (list_has(chosen, candidate) || !is_needed(job, candidate, &trouble))
            continue;
        list_add(chosen, candidate);
        return compile(job, error) && helpers_add(job, candidates, chosen, error);
    }
    if (trouble)
        g_propagate_error(error, trouble);
    return !trouble;
}
