#include "measure/repeat.h"
#include "measure/run.h"
#include "model/changes.h"
#include "model/judge.h"
#include "plugin/flags.h"
#include "supervise/library.h"
#include "trace/collect.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include <math.h>
#include <string.h>

enum { MEASUREMENTS = 3 };

static bool repeat_traces(struct inputs *inputs, const struct results *baseline, GError **error)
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
    if (!collect_load(paths, inputs->traces.list, error))
        return false;
    for (guint i = 0; i < names->len; i++)
        ((struct trace *)inputs->traces.list->pdata[i])->name = names->pdata[i];
    inputs->traces.name = baseline->suite;
    return true;
}

static bool find_replacements(const struct results *baseline, const struct choices *choices,
                              GHashTable *by_name, GError **error)
{
    list_each (const char, argument, choices->allocators) {
        g_autoptr(Plugin) plugin = plugin_new(argument, (struct lab_options){0}, error);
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

/* What was given with the allocator is in its name. The rest came from the environment, where a
 * variable that is set now wins. */
static GPtrArray *settings_to_restore(const struct entry *entry)
{
    GPtrArray *settings = g_ptr_array_new();
    for (guint i = 0; entry->settings && i < entry->settings->len; i++) {
        const char *setting = entry->settings->pdata[i],
                   *key = text_format("%.*s", (int)strcspn(setting, "="), setting);
        if (strstr(entry->name, text_format("@%s=", key)) || !g_getenv(key))
            list_add(settings, setting);
    }
    return settings;
}

/* So that an edit of the Makefile is not taken for one of the allocator. */
static bool restore_flags(struct plugin *plugin, const struct entry *entry, GError **error)
{
    const char *home = plugin->lab.folder ? plugin->lab.folder : "/", *now = plugin->lab.flags,
               *other = NULL;
    if (plugin->origin != ORIGIN_SOURCE || entry->origin != ORIGIN_SOURCE)
        return true;
    g_auto(GStrv) words = g_strsplit(entry->flags ? text_join(entry->flags, "\n") : "", "\n", -1);
    plugin->lab.flags =
        entry->flags ? flags_take((const char *const *)words, home, home, &other).words : NULL;
    if (now && g_strcmp0(now, plugin->lab.flags ? plugin->lab.flags : "-O2") != 0)
        note("%s is built with its baseline's flags, which are no longer its course's",
             entry->name);
    if (!other)
        return true;
    plugin_free(plugin);
    return fail(error, "the baseline has the flag %s, which no course sets; measure it again",
                text_name(other));
}

/* Sets `plugin` to NULL if the allocator has vanished. */
static bool find_again(const struct entry *entry, const char *replacement, struct plugin **plugin,
                       GError **error)
{
    int bits = entry->bits == 32 ? 32 : 64;
    struct lab_options options = {.bits = bits};
    const struct catalog_item *item = entry->id ? catalog_find(entry->id) : NULL;
    g_autoptr(GPtrArray) settings = settings_to_restore(entry);
    if (replacement)
        *plugin = plugin_new(replacement, options, error);
    else if (item && (!item->soname || library_find(item, bits)))
        *plugin = plugin_from_catalog(item, settings, bits, error);
    else if (!entry->id && entry->path && path_is_file(entry->path))
        *plugin = plugin_from_path(entry->path, settings, options, error);
    else
        return true;
    return *plugin && restore_flags(*plugin, entry, error);
}

bool repeat_allocators(struct inputs *inputs, const struct results *baseline,
                       const struct choices *choices, GError **error)
{
    g_autoptr(GHashTable) replacements = g_hash_table_new(g_str_hash, g_str_equal);
    if (!find_replacements(baseline, choices, replacements, error))
        return false;
    list_each (const struct entry, entry, baseline->allocators) {
        struct plugin *plugin = NULL;
        if (changes_can_hold(entry) &&
            !find_again(entry, g_hash_table_lookup(replacements, entry->name), &plugin, error))
            return false;
        if (!plugin || !inputs_add(inputs, plugin))
            continue;
        plugin->name = entry->name;
        plugin->family = entry->family;
    }
    return true;
}

static bool repeat_terms(struct terms *terms, const struct results *baseline, double timeout,
                         GError **error)
{
    const struct edition *edition = edition_find(baseline->scoring.name, error);
    int64_t alignment = baseline->scoring.alignment;
    if (!edition)
        return false;
    if (alignment < 1 || alignment > 4096 || alignment & (alignment - 1))
        return fail(error, "the baseline's alignment is not a power of two; measure it again");
    *terms = (struct terms){
        .edition = *edition,
        .names_scoring = edition != edition_default(),
        .heap_limit = baseline->settings.heap_limit,
        .pool_bytes = baseline->settings.pool,
        .timeout = isnan(timeout) ? fmax(baseline->settings.timeout, DEFAULT_TIMEOUT) : timeout};
    terms->edition.scoring = baseline->scoring;
    return true;
}

bool repeat_inputs(struct inputs *inputs, const struct results *baseline,
                   const struct choices *choices, GError **error)
{
    inputs_init(inputs);
    list_each (const struct trace_source, source, baseline->traces)
        if (!source->hash)
            return fail(
                error,
                "the baseline does not say where its traces are; make one with --json or -o");
    return repeat_terms(&inputs->terms, baseline, choices->timeout, error) &&
           repeat_allocators(inputs, baseline, choices, error) &&
           repeat_traces(inputs, baseline, error) && inputs_build(inputs, error);
}

struct results *repeat_run(const struct inputs *inputs, const struct results *baseline,
                           const struct choices *choices, double slowdown)
{
    struct choices same = *choices;
    same.touch = baseline->settings.touch;
    same.work = baseline->settings.work;
    same.check_only |= isnan(baseline->settings.time);
    struct timing timing = choices_timing(&same);
    if (!inputs->traces.list
             ->len) /* there is nothing to run, and every allocator has vanished too */
        return results_new();
    struct results *results = run_all(inputs, &timing);
    for (guint i = 0; i < inputs->plugins->len; i++) {
        const char *name = ((const struct plugin *)inputs->plugins->pdata[i])->name;
        for (int n = 1; n < MEASUREMENTS && changes_is_too_slow(baseline, results, name, slowdown);
             n++) {
            g_usleep(G_USEC_PER_SEC / 2);
            entry_free(results->allocators->pdata[i]);
            results->allocators->pdata[i] = run_alone(inputs, i, &timing);
        }
    }
    judge_replays(results);
    return results;
}
