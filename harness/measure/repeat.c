#include "measure/repeat.h"
#include "measure/replay.h"
#include "trace/collect.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include <math.h>

static bool repeat_traces(struct plan *plan, const struct results *baseline, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    list_each (const struct trace_source, source, baseline->traces) {
        const char *folder =
            source->suite ? path_join(path_in_share("traces"), source->suite) : "/";
        const char *file = source->suite ? source->name : source->path;
        if (file &&
            !collect_listed((const char *[]){folder, NULL}, (char *[]){(char *)file, NULL}, paths))
            list_add(names, source->name);
    }
    if (!collect_load(paths, plan->traces, error))
        return false;
    for (guint i = 0; i < names->len; i++)
        ((struct trace *)plan->traces->pdata[i])->name = names->pdata[i];
    plan->suite = baseline->suite;
    return true;
}

static bool find_replacements(const struct results *baseline, const struct choices *choices,
                              GHashTable *by_name, GError **error)
{
    list_each (const char, argument, choices->allocators) {
        g_autofree struct plugin *plugin = plugin_new(argument, 0, error);
        if (!plugin)
            return false;
        if (!results_find(baseline, plugin->name))
            return fail(error,
                        "the baseline has no allocator called %s; rename %s after the one it "
                        "replaces, or use `bench compare`",
                        plugin->name, argument);
        if (!g_hash_table_insert(by_name, (void *)plugin->name, (void *)argument))
            return fail(error, "two allocators are called %s; give one", plugin->name);
    }
    return true;
}

/* Sets `plugin` to NULL if the allocator has vanished. */
static bool find_again(const struct entry *entry, const char *replacement, struct plugin **plugin,
                       GError **error)
{
    int bits = entry->bits == 32 ? 32 : 64;
    const struct catalog_item *item = entry->id ? catalog_find(entry->id) : NULL;
    if (replacement)
        *plugin = plugin_new(replacement, bits, error);
    else if (item && (!item->soname || replay_find_library(item, bits)))
        *plugin = plugin_from_catalog(item, bits, error);
    else if (!entry->id && entry->path && path_is_file(entry->path))
        *plugin = plugin_new(entry->path, bits, error);
    else
        return true;
    return *plugin;
}

static bool repeat_allocators(struct plan *plan, const struct results *baseline,
                              const struct choices *choices, GError **error)
{
    g_autoptr(GHashTable) replacements = g_hash_table_new(g_str_hash, g_str_equal);
    if (!find_replacements(baseline, choices, replacements, error))
        return false;
    list_each (const struct entry, entry, baseline->allocators) {
        struct plugin *plugin = NULL;
        if (!find_again(entry, g_hash_table_lookup(replacements, entry->name), &plugin, error))
            return false;
        if (!plan_add_plugin(plan, plugin))
            continue;
        plugin->name = entry->name;
        plugin->family = entry->family;
    }
    return true;
}

bool repeat_plan(struct plan *plan, const struct results *baseline, const struct choices *choices,
                 GError **error)
{
    list_each (const struct trace_source, source, baseline->traces)
        if (!source->hash)
            return fail(
                error,
                "the baseline does not say where its traces are; make one with --json or -o");
    struct choices same = *choices;
    same.settings.heap_limit = baseline->settings.heap_limit;
    same.settings.touch = baseline->settings.touch;
    if (same.settings.timeout == 0 && baseline->settings.timeout > DEFAULT_TIMEOUT)
        same.settings.timeout = baseline->settings.timeout;
    same.check_only |= isnan(baseline->settings.time);
    plan_init(plan, &same);
    const struct edition *edition = edition_find(baseline->scoring.name, error);
    int64_t alignment = baseline->scoring.alignment;
    if (!edition)
        return false;
    if (alignment < 1 || alignment > 4096 || alignment & (alignment - 1))
        return fail(error, "the baseline's alignment is not a power of two; measure it again");
    plan->edition = *edition;
    plan->edition.scoring = baseline->scoring;
    if (!g_str_equal(edition->scoring.name, EDITION_DEFAULT))
        plan->options = text_format("%s --scoring %s", plan->options, edition->scoring.name);
    return repeat_allocators(plan, baseline, choices, error) &&
           repeat_traces(plan, baseline, error) && plan_build(plan, error);
}
