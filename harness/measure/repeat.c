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

/* NULL if the allocator has vanished. */
static const char *argument_for(const struct entry *entry)
{
    if (!entry->id)
        return entry->path && path_is_file(entry->path) ? entry->path : NULL;
    const struct catalog_item *item = catalog_find(entry->id);
    return item && (!item->soname || replay_find_library(item, (int)entry->bits)) ? item->name
                                                                                  : NULL;
}

static bool repeat_allocators(struct plan *plan, const struct results *baseline,
                              const struct choices *choices, GError **error)
{
    g_autoptr(GHashTable) replacements = g_hash_table_new(NULL, NULL);
    if (!find_replacements(baseline, choices, replacements, error))
        return false;
    list_each (const struct entry, entry, baseline->allocators) {
        const char *argument = g_hash_table_lookup(replacements, entry->name);
        argument = argument ? argument : argument_for(entry);
        if (!argument)
            continue;
        struct plugin *plugin = plan_add_plugin(plan, argument, entry->bits == 32 ? 32 : 64, error);
        if (!plugin)
            return false;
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
    if (baseline->settings.timeout > same.settings.timeout &&
        same.settings.timeout == DEFAULT_TIMEOUT)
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
