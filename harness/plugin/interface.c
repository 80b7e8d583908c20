#include "plugin/interface.h"
#include "plugin/object.h"
#include "plugin/plugin.h"
#include "plugin/preload.h"
#include "util/list.h"

static void find_checker(struct plugin *plugin, const struct object *object)
{
    g_autoptr(GPtrArray) exports = object_dynamic_names(object, true);
    static const char *const lab_names[] = {"mm_checkheap", "mm_check"};
    static const enum checker by_type[] = {CHECKER_NONE, CHECKER_VOID, CHECKER_BOOL, CHECKER_INT};
    plugin->checker_name = "mm_verify";
    plugin->checker = list_has(exports, plugin->checker_name) ? CHECKER_TEXT : CHECKER_NONE;
    for (size_t i = 0; i < G_N_ELEMENTS(lab_names) && plugin->checker == CHECKER_NONE; i++) {
        plugin->checker_name = lab_names[i];
        if (list_has(exports, lab_names[i]))
            plugin->checker = by_type[object_return_type(object, lab_names[i])];
    }
}

/* With no lab folder to say, mm_init's own type tells which edition it was written for. */
static void find_prototypes(struct plugin *plugin, const struct object *object)
{
    enum return_type type = object_return_type(object, "mm_init");
    if (type != RETURNS_UNKNOWN && (type == RETURNS_BOOL) != plugin->init_returns_bool) {
        plugin->init_returns_bool = type == RETURNS_BOOL;
        plugin->sbrk_takes_int = type != RETURNS_BOOL;
    }
}

static bool inspect_lab(struct plugin *plugin, const struct object *library, GError **error)
{
    (void)error;
    plugin->static_bytes = object_static_bytes(library);
    if (plugin->trust != TRUST_FULL)
        return true; /* its debug information is not read in this process */
    find_checker(plugin, library);
    if (!plugin->item && !plugin->lab.folder)
        find_prototypes(plugin, library);
    return true;
}

static bool inspect_libc(struct plugin *plugin, const struct object *library, GError **error)
{
    (void)library;
    plugin->preload = preload_name(plugin->library, error);
    return plugin->preload;
}

static bool inspect_pool(struct plugin *plugin, const struct object *library, GError **error)
{
    bool is_inspected = inspect_lab(plugin, library, error);
    plugin->sbrk_takes_int = false;
    return is_inspected;
}

#define MM_FUNCTIONS                                                                               \
    {                                                                                              \
        [OP_MALLOC] = "mm_malloc", [OP_FREE] = "mm_free", [OP_REALLOC] = "mm_realloc",             \
        [OP_CALLOC] = "mm_calloc", [OP_MEMALIGN] = "mm_memalign", [OP_FREE_NULL] = "mm_free"       \
    }

const struct interface interface_lab = {
    .id = INTERFACE_LAB,
    .functions = MM_FUNCTIONS,
    .init = "mm_init",
    .basis = BASIS_BRK,
    .has_simulated_heap = true,
    .inspect = inspect_lab,
};

const struct interface interface_pool = {
    .id = INTERFACE_POOL,
    .functions = MM_FUNCTIONS,
    .init = "mm_init_pool",
    .basis = BASIS_POOL,
    .has_simulated_heap = true,
    .inspect = inspect_pool,
};

const struct interface interface_libc = {
    .id = INTERFACE_LIBC,
    .functions = {[OP_MALLOC] = "malloc",
                  [OP_FREE] = "free",
                  [OP_REALLOC] = "realloc",
                  [OP_CALLOC] = "calloc",
                  [OP_MEMALIGN] = "posix_memalign",
                  [OP_FREE_NULL] = "free"},
    .basis = BASIS_RESIDENT,
    .inspect = inspect_libc,
};

const struct interface interface_idle = {.id = INTERFACE_IDLE};

const struct interface *interface_of(const GPtrArray *exports)
{
    static const struct interface *const all[] = {&interface_lab, &interface_pool, &interface_libc};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        if (all[i]->init ? list_has(exports, all[i]->init)
                         : list_has(exports, all[i]->functions[OP_MALLOC]) &&
                               !list_has(exports, "mm_malloc"))
            return all[i];
    return &interface_lab;
}

const char *interface_missing(const struct interface *interface, const GPtrArray *exports)
{
    const char *const needed[] = {interface->functions[OP_MALLOC], interface->functions[OP_FREE],
                                  interface->init};
    for (size_t i = 0; i < G_N_ELEMENTS(needed); i++)
        if (needed[i] && !list_has(exports, needed[i]))
            return needed[i];
    return NULL;
}
