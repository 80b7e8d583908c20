#include "plugin/plugin.h"
#include "plugin/layout.h"
#include "plugin/mirror.h"
#include "plugin/object.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include "util/output.h"
#include <string.h>
#include <unistd.h>

static struct plugin *plugin_begin(const char *base, int bits)
{
    struct plugin *plugin = g_new(struct plugin, 1);
    *plugin = (struct plugin){.spec = spec_of(base),
                              .interface = &interface_lab,
                              .bits = bits ? bits : 64,
                              .static_bytes = -1};
    return plugin;
}

struct plugin *plugin_copy(const struct plugin *plugin)
{
    struct plugin *copy = g_memdup2(plugin, sizeof *plugin);
    copy->spec = spec_copy(&plugin->spec);
    copy->build_error = g_strdup(plugin->build_error);
    return copy;
}

void plugin_free(struct plugin *plugin)
{
    spec_clear(&plugin->spec);
    g_free(plugin->build_error);
    g_free(plugin);
}

void plugin_refuse(struct plugin *plugin, const char *reason)
{
    char *copy = g_strdup(reason);
    g_free(plugin->build_error);
    plugin->build_error = copy;
    plugin->library = NULL;
}

const char *plugin_flags(const struct plugin *plugin)
{
    if (plugin->alignment == PROGRAM_ALIGNMENT)
        return text_format("%s\n" ALIGNED_FLAG, plugin->item->flags);
    return plugin->item ? plugin->item->flags : plugin->lab.flags;
}

GPtrArray *plugin_header_folders(const struct plugin *plugin)
{
    GPtrArray *folders = lab_header_folders(&plugin->lab);
    list_add(folders, plugin->item ? path_absolute(path_in_share("allocators")) : NULL);
    return folders;
}

const GPtrArray *plugin_variables(const struct plugin *plugin)
{
    static const GPtrArray none;
    return plugin->source ? &none : plugin->spec.settings;
}

char **plugin_environment(const struct plugin *plugin, char **environment)
{
    const GPtrArray *variables = plugin_variables(plugin);
    list_each (const char, setting, variables) {
        g_auto(GStrv) halves = g_strsplit(setting, "=", 2);
        environment = g_environ_setenv(environment, halves[0], halves[1], TRUE);
    }
    return environment;
}

static bool reads_variable(const struct plugin *plugin, const char *setting)
{
    const char *keys =
        plugin->item ? plugin->item->variables : "^(?i)(\\w*MALLOC_\\w*|GLIBC_TUNABLES)=";
    return g_regex_match_simple(keys, setting, G_REGEX_RAW, 0);
}

static bool add_setting(struct plugin *plugin, const char *setting, GError **error)
{
    const char *key = text_format("%.*s", (int)strcspn(setting, "="), setting);
    if (plugin->interface->has_simulated_heap && !plugin->source)
        return fail(error, "%s is built already, so its %s cannot be set; name its source",
                    plugin->spec.base, key);
    if (strcmp(key, "LD_PRELOAD") == 0)
        return fail(error, "LD_PRELOAD is no setting; name that library as the allocator");
    if (plugin->origin == ORIGIN_SYSTEM && !reads_variable(plugin, setting))
        note("%s is not known to read %s; check its spelling", plugin->spec.base, key);
    spec_add(&plugin->spec, setting);
    return true;
}

/* The name has the settings that were asked for, and not those of our own environment. */
static struct plugin *plugin_finish(struct plugin *begun, const GPtrArray *settings, GError **error)
{
    g_autoptr(Plugin) plugin = begun;
    for (guint i = 0; settings && i < settings->len; i++)
        if (!add_setting(plugin, settings->pdata[i], error))
            return NULL;
    if (plugin->source && plugin->spec.settings->len && !mirror_make(plugin, error))
        return NULL;
    plugin->name = text_intern(text_name(spec_spell(&plugin->spec, plugin->name)));
    for (char **pair = environ; *pair && !plugin->interface->has_simulated_heap; pair++)
        if (reads_variable(plugin, *pair))
            spec_add(&plugin->spec, *pair);
    return lab_require_word_size(plugin->bits, error) ? g_steal_pointer(&plugin) : NULL;
}

struct plugin *plugin_from_catalog(const struct catalog_item *item, const GPtrArray *settings,
                                   int bits, GError **error)
{
    struct plugin *plugin = plugin_begin(item->name, bits);
    plugin->item = item;
    plugin->name = item->name;
    plugin->family = item->family;
    plugin->source = item->source;
    plugin->origin = item->soname ? ORIGIN_SYSTEM : ORIGIN_BUNDLED;
    plugin->interface = item->soname ? &interface_libc : &interface_lab;
    plugin->has_calloc = plugin->has_memalign = item->soname != NULL;
    return plugin_finish(plugin, settings, error);
}

/* seglist.c and seglist.so.2 are "seglist"; mm.c and mm.so take their folder's name. */
static const char *name_of(const char *path)
{
    g_auto(GStrv) parts = g_regex_split_simple("(?<=.)\\.(c|so(\\.[0-9]+)*)$",
                                               text_name(path_base(path)), G_REGEX_CASELESS, 0);
    if (g_ascii_strcasecmp(parts[0], "mm") != 0)
        return text_copy(parts[0]);
    return text_name(path_base(layout_home_of_source(path_folder(path))));
}

static bool resolve_library(struct plugin *plugin, int bits, GError **error)
{
    g_autoptr(Object) object = object_open(plugin->spec.base, error);
    if (!object)
        return false;
    g_autoptr(GPtrArray) exports = object_dynamic_names(object, true);
    plugin->origin = ORIGIN_LIBRARY;
    plugin->interface = interface_of(exports);
    plugin->bits = object_bits(object);
    return !bits || bits == plugin->bits ||
           fail(error, "%s is a %d-bit library; leave out --bits", plugin->spec.base, plugin->bits);
}

static bool choose_source(struct plugin *plugin, const char *home, GError **error)
{
    const char *folder = plugin->spec.base, *linked = plugin->lab.source;
    g_autoptr(GPtrArray) sources = layout_sources(folder, home, linked);
    if (!sources->len && layout_find(home, "allocator_interface.h"))
        return edition_refuse_mit(error);
    if (sources->len != 1)
        return fail(error, "the folder %s has %s; name the allocator's file", folder,
                    sources->len ? "several allocators and no mm.c" : "no mm.c");
    plugin->path = text_intern(sources->pdata[0]);
    if (linked && !g_str_equal(path_base(linked), path_base(plugin->path)))
        note("this is %s; the Makefile builds %s, which you can name instead",
             path_base(plugin->path), text_name(path_base(linked)));
    return true;
}

/* The folder is resolved, and a link to the file is not: its headers are beside the link. */
static bool resolve_path(struct plugin *plugin, struct lab_options options, GError **error)
{
    const char *path = plugin->spec.base;
    bool is_folder = path_is_folder(path);
    if (!is_folder && !path_is_file(path))
        return fail(error,
                    "%s is no allocator's name and no file; check the path, or see `bench list`",
                    path);
    bool is_source = is_folder || g_str_has_suffix(path, ".c") || g_str_has_suffix(path, ".C");
    const char *home =
        is_folder ? layout_home_of_folder(path) : layout_home_of_source(path_folder(path));
    plugin->path = text_intern(path_join(path_absolute(path_folder(path)), path_base(path)));
    if ((is_source && !lab_read(home, options, &plugin->lab, error)) ||
        (is_folder && !choose_source(plugin, home, error)))
        return false;
    plugin->name = plugin->family = text_intern(name_of(plugin->path));
    output_spare(plugin->path);
    if (!is_source)
        return resolve_library(plugin, options.bits, error);
    plugin->origin = ORIGIN_SOURCE;
    plugin->source = plugin->path;
    plugin->own_traces = text_intern(layout_own_traces(home, is_folder));
    if (plugin->lab.folder)
        plugin->bits = plugin->lab.bits;
    return true;
}

struct plugin *plugin_from_path(const char *path, const GPtrArray *settings,
                                struct lab_options options, GError **error)
{
    g_autoptr(Plugin) plugin =
        plugin_begin(text_format("%s%s", *path == '-' ? "./" : "", path), options.bits);
    return resolve_path(plugin, options, error)
               ? plugin_finish(g_steal_pointer(&plugin), settings, error)
               : NULL;
}

struct plugin *plugin_from_source(const char *name, const char *path, const struct lab *lab,
                                  int bits)
{
    struct plugin *plugin = plugin_begin(path, bits);
    plugin->name = plugin->family = text_intern(name);
    plugin->origin = ORIGIN_SOURCE;
    plugin->path = plugin->source = text_intern(path_absolute(path));
    plugin->lab = *lab;
    return plugin;
}

/* NULL if the user's own file or folder wins. */
static const struct catalog_item *find_ours(const char *name)
{
    const struct catalog_item *item = catalog_find(name);
    return item && !path_is_file(name) && !layout_find(path_absolute(name), "mm.c") ? item : NULL;
}

struct plugin *plugin_new(const char *text, struct lab_options options, GError **error)
{
    g_auto(Spec) spec = {0};
    if (!spec_parse(text, &spec, error))
        return NULL;
    const struct catalog_item *item = find_ours(spec.base);
    if (!item)
        return plugin_from_path(spec.base, spec.settings, options, error);
    if (path_is_folder(spec.base)) /* a folder of results may well be called "jemalloc" */
        note("the folder %s has no mm.c, so this is the %s of `bench list`", spec.base, spec.base);
    return plugin_from_catalog(item, spec.settings, options.bits, error);
}

bool plugin_spread(const char *text, struct lab_options options, GPtrArray *texts, GError **error)
{
    g_auto(Spec) spec = {0};
    struct lab lab;
    if (!spec_parse(text, &spec, error))
        return false;
    g_autoptr(GPtrArray) sources = NULL;
    if (path_is_folder(spec.base) && !find_ours(spec.base)) {
        const char *home = layout_home_of_folder(spec.base);
        if (!lab_read(home, options, &lab, error))
            return false;
        sources = layout_sources(spec.base, home, lab.source);
    }
    if (!sources || sources->len < 2)
        list_add(texts, text);
    else
        list_each (const char, source, sources)
            list_add(texts, spec_spell(&spec, path_relative(source, ".")));
    return true;
}

static int compare_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

struct entry *plugin_describe(const struct plugin *plugin)
{
    struct entry *entry = entry_new();
    entry->name = plugin->name;
    entry->family = plugin->family;
    entry->origin = plugin->origin;
    entry->id = plugin->item ? plugin->item->name : NULL;
    entry->path = plugin->path;
    entry->build = plugin->build;
    g_autoptr(GPtrArray) flags = text_split_lines(plugin->lab.flags);
    entry->flags = flags->len ? texts_new() : NULL;
    list_each (const char, flag, flags)
        texts_add(entry->flags, flag);
    entry->bits = plugin->bits;
    entry->static_bytes = plugin->static_bytes;
    entry->util_basis = plugin->interface->basis;
    entry->settings = spec_copy(&plugin->spec).settings;
    g_ptr_array_sort(entry->settings, compare_text);
    return entry;
}

const char *plugin_function(const struct plugin *plugin, enum op_kind kind)
{
    bool is_emulated = (kind == OP_CALLOC && !plugin->has_calloc) ||
                       (kind == OP_MEMALIGN && !plugin->has_memalign);
    return plugin->interface->functions[is_emulated ? OP_MALLOC : kind];
}

const char *plugin_lasting_name(const struct plugin *plugin, const char *library)
{
    const struct catalog_item *item = plugin->item;
    g_auto(GStrv) sonames = g_strsplit(item && item->soname ? item->soname : "", " ", -1);
    for (char **soname = sonames; *soname; soname++) {
        const char *link = path_join(path_folder(library), *soname);
        if (path_is_same(link, library))
            return link;
    }
    return library;
}
