#include "try/field.h"
#include "plugin/preload.h"
#include "supervise/library.h"
#include "try/adapt.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include <string.h>

static const struct output_kind library_file = {"a library", "\\x7fELF.*bench adapter"};

bool field_choose(struct inputs *inputs, const struct choices *choices, GError **error)
{
    list_each (const char, text, choices->allocators) {
        struct plugin *plugin =
            inputs_add(inputs, plugin_new(text, (struct lab_options){0}, error));
        if (!plugin)
            return false;
        if (plugin->origin == ORIGIN_SOURCE)
            plugin->bits = 64; /* whatever its Makefile says, it may work */
    }
    const GPtrArray *items = catalog();
    list_each (const struct catalog_item, item, items)
        if (!choices->allocators->len && item->soname && library_find(item, 64))
            inputs_add(inputs, plugin_from_catalog(item, NULL, 64, NULL));
    return true;
}

static bool is_glibc(const struct plugin *plugin)
{
    return plugin->item && g_str_equal(plugin->item->name, "glibc");
}

bool field_build(struct inputs *inputs, GError **error)
{
    GPtrArray *plugins = inputs->plugins;
    guint at = 0;
    for (; at < plugins->len; at++) {
        const struct plugin *plugin = plugins->pdata[at];
        if (is_glibc(plugin) && !strchr(plugin->name, '@'))
            break;
    }
    if (at == plugins->len)
        inputs_add(inputs, plugin_from_catalog(catalog_find("glibc"), NULL, 64, NULL));
    g_ptr_array_insert(plugins, 0, g_ptr_array_steal_index(plugins, at));
    inputs->terms.edition.scoring.alignment = PROGRAM_ALIGNMENT;
    return inputs_build(inputs, error);
}

static bool use_library(struct contender *contender, const char *path, GError **error)
{
    contender->library = text_intern(path_absolute(path));
    if (!is_glibc(contender->plugin))
        contender->preload =
            preload_name(plugin_lasting_name(contender->plugin, contender->library), error);
    return !*error;
}

static bool enter(struct contender *contender, GError **error)
{
    const struct plugin *plugin = contender->plugin;
    struct entry *entry = contender->entry;
    if (plugin->bits != 64)
        return fail(error,
                    "%s is a 32-bit library, and cannot serve a 64-bit program; build it at 64 bit",
                    plugin->spec.base);
    if (plugin->interface->basis == BASIS_POOL)
        return fail(
            error,
            "%s needs a pool, and cannot serve a program; record the program, and replay its trace",
            plugin->spec.base);
    entry->util_basis = BASIS_RESIDENT;
    entry->usage = schema_new(&usage_schema);
    const char *path = plugin->library;
    if (plugin->interface->has_simulated_heap)
        path = adapt(plugin, entry->usage, error);
    else
        entry->served_by = path;
    entry->valid = path;
    return path ? use_library(contender, path, error) : !*error;
}

GPtrArray *field_enter(const struct inputs *inputs, struct results *results, GError **error)
{
    g_autoptr(GPtrArray) contenders = g_ptr_array_new_with_free_func(g_free);
    list_each (const struct plugin, plugin, inputs->plugins) {
        struct contender contender = {.plugin = plugin, .entry = plugin_describe(plugin)};
        list_add(results->allocators, contender.entry);
        if (!enter(&contender, error))
            return NULL;
        list_add(contenders, g_memdup2(&contender, sizeof contender));
    }
    return g_steal_pointer(&contenders);
}

/* What the user preloads stays, behind the allocator. */
static const char *preload_list(const struct contender *contender, const char *first)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    const char *users = g_getenv("LD_PRELOAD");
    list_add(paths, first);
    list_add(paths, contender->preload);
    if (!paths->len)
        return NULL;
    list_add(paths, users && *users ? users : NULL);
    g_ptr_array_add(paths, NULL);
    return text_take(g_strjoinv(":", (char **)paths->pdata));
}

GStrv contender_environment(const struct contender *contender, const char *first)
{
    char **environment = plugin_environment(contender->plugin, g_get_environ());
    const char *list = preload_list(contender, first);
    return list ? g_environ_setenv(environment, "LD_PRELOAD", list, TRUE) : environment;
}

const char *contender_line(const struct contender *contender, const struct program *program)
{
    return entry_use_line(contender->entry, preload_list(contender, NULL),
                          program_command(program));
}

/* NULL if it has no library of ours. */
static const char *kept_path(const struct contender *contender, const char *folder)
{
    return contender->entry->usage->adapter
               ? path_join(folder, text_format("%s.so", contender->entry->name))
               : NULL;
}

bool field_prepare_keeping(const GPtrArray *contenders, const char *folder, GError **error)
{
    list_each (const struct contender, contender, contenders) {
        const char *path = kept_path(contender, folder);
        if (path && !output_check(path, &library_file, error))
            return false;
    }
    return true;
}

bool field_keep(const GPtrArray *contenders, const char *folder, GError **error)
{
    list_each (struct contender, contender, contenders) {
        const char *path = kept_path(contender, folder);
        if (!path)
            continue;
        g_autoptr(GString) bytes = file_read(contender->library);
        if (!bytes)
            return fail(error, "%s is gone; run this again", contender->library);
        if (!output_write(path, &library_file, bytes, error) ||
            !use_library(contender, path, error))
            return false;
    }
    return true;
}
