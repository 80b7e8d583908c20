#include "plugin/plugin.h"
#include "plugin/cache.h"
#include "plugin/compile.h"
#include "plugin/object.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include "util/output.h"
#include "util/tool.h"
#include <errno.h>
#include <string.h>
#include <unistd.h>

const char *plugin_origin_name(const struct plugin *plugin)
{
    return (const char *[]){"bundled", "system", "source", "library"}[plugin->origin];
}

const char *plugin_function(const struct plugin *plugin, enum op_kind kind)
{
    if ((kind == OP_CALLOC && !plugin->has_calloc) ||
        (kind == OP_MEMALIGN && !plugin->has_memalign))
        kind = OP_MALLOC;
    if (plugin->interface == INTERFACE_LAB)
        return text_format("mm_%s", op_name(kind));
    return kind == OP_MEMALIGN ? "posix_memalign" : op_name(kind);
}

/* seglist.c and seglist.so.2 are "seglist"; mm.c and mm.so take their folder's name. */
static const char *name_of(const char *path)
{
    g_auto(GStrv) parts = g_regex_split_simple("(?<=.)\\.(c|so(\\.[0-9]+)*)$",
                                               text_name(path_base(path)), G_REGEX_CASELESS, 0);
    if (g_ascii_strcasecmp(parts[0], "mm") == 0)
        return text_name(path_base(path_absolute(path_folder(path))));
    return g_intern_string(parts[0]);
}

static bool resolve_library(struct plugin *plugin, int bits, GError **error)
{
    OBJECT_AUTO *object = object_open(plugin->argument, error);
    if (!object)
        return false;
    plugin->origin = ORIGIN_LIBRARY;
    plugin->bits = object_bits(object);
    return !bits || bits == plugin->bits ||
           fail(error, "%s is a %d-bit library; leave out --bits", plugin->argument, plugin->bits);
}

static bool resolve_path(struct plugin *plugin, int bits, GError **error)
{
    const char *path = plugin->argument;
    bool is_folder = path_is_folder(path);
    if (!is_folder && !path_is_file(path))
        return fail(error,
                    "%s is no allocator's name and no file; check the path, or see `bench list`",
                    path);
    /* The folder is resolved, and a link to the file is not: its headers are beside the link. */
    const char *folder = path_absolute(is_folder ? path : path_folder(path));
    plugin->path = path_join(folder, is_folder ? "mm.c" : path_base(path));
    plugin->name = plugin->family = name_of(plugin->path);
    output_spare(plugin->path);
    if (!g_str_has_suffix(plugin->path, ".c") && !g_str_has_suffix(plugin->path, ".C"))
        return resolve_library(plugin, bits, error);
    plugin->origin = ORIGIN_SOURCE;
    plugin->source = plugin->path;
    if (!lab_read(folder, bits, &plugin->lab, error))
        return false;
    if (plugin->lab.folder)
        plugin->bits = plugin->lab.bits;
    return path_is_file(plugin->path) ||
           fail(error, "the folder %s has no mm.c; name the allocator's file", path);
}

static struct plugin *finish(const struct plugin *plugin, GError **error)
{
    return lab_require_word_size(plugin->bits, error) ? g_memdup2(plugin, sizeof *plugin) : NULL;
}

struct plugin *plugin_from_catalog(const struct catalog_item *item, int bits, GError **error)
{
    return finish(&(struct plugin){.argument = item->name,
                                   .name = item->name,
                                   .family = item->family,
                                   .origin = item->soname ? ORIGIN_SYSTEM : ORIGIN_BUNDLED,
                                   .item = item,
                                   .bits = bits ? bits : 64,
                                   .interface = item->soname ? INTERFACE_LIBC : INTERFACE_LAB,
                                   .has_calloc = item->soname != NULL,
                                   .has_memalign = item->soname != NULL,
                                   .static_bytes = -1},
                  error);
}

/* A folder of results may well be called "jemalloc". */
static bool holds_allocator(const char *path)
{
    return path_is_file(path) || path_is_file(path_join(path, "mm.c"));
}

struct plugin *plugin_new(const char *argument, int bits, GError **error)
{
    const struct catalog_item *item = catalog_find(argument);
    if (item && path_is_folder(argument) && !holds_allocator(argument))
        note("the folder %s has no mm.c, so this is the %s of `bench list`", argument, argument);
    if (item && !holds_allocator(argument))
        return plugin_from_catalog(item, bits, error);
    struct plugin plugin = {.argument = text_format("%s%s", *argument == '-' ? "./" : "", argument),
                            .bits = bits ? bits : 64,
                            .static_bytes = -1};
    return resolve_path(&plugin, bits, error) ? finish(&plugin, error) : NULL;
}

static int compare_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *plugin_settings(const struct plugin *plugin)
{
    const char *wanted =
        plugin->item ? plugin->item->variables : "^(?i)(\\w*MALLOC_|GLIBC_TUNABLES=)";
    GPtrArray *settings = g_ptr_array_new();
    for (char **pair = environ; *pair && plugin->interface == INTERFACE_LIBC; pair++)
        if (strchr(*pair, '=') && g_regex_match_simple(wanted, *pair, G_REGEX_RAW, 0))
            list_add(settings, text_name(*pair));
    g_ptr_array_sort(settings, compare_text);
    return settings;
}

/* The editions with a bool mm_init are often built with clang, which takes a `static const` as an
 * array's size where gcc does not. */
static bool compile_as_course(struct compilation *job, GError **error)
{
    if (!compile(job, error))
        return false;
    if (job->output || !job->bool_interface || !strstr(job->message, "variably modified"))
        return true;
    job->uses_clang = tool_require("clang", "clang", NULL);
    job->message =
        text_format("%s\nclang would accept this; install the package clang.", job->message);
    return !job->uses_clang || compile(job, error);
}

/* A file with no mm.h of its own may be written for either interface, so it gets both of ours. */
static bool compile_source(struct plugin *plugin, GError **error)
{
    const struct compilation first = {.source = plugin->source,
                                      .headers = path_folder(plugin->source),
                                      .bits = plugin->bits,
                                      .is_library = true,
                                      .is_confined = plugin->is_confined,
                                      .bool_interface = plugin->init_returns_bool};
    struct compilation job = first, other = first;
    other.bool_interface = !first.bool_interface;
    if (!compile_as_course(&job, error))
        return false;
    if (!job.output && !plugin->lab.folder && !path_is_file(path_join(job.headers, "mm.h"))) {
        if (!compile_as_course(&other, error))
            return false;
        /* If both fail, the wrong interface is the one that objects to mm_init itself. */
        if (other.output || (strstr(job.message, "mm_init") && !strstr(other.message, "mm_init"))) {
            job = other;
            plugin->init_returns_bool = job.bool_interface;
            plugin->sbrk_takes_int = !job.bool_interface;
        }
    }
    plugin->library = job.output;
    plugin->build_error = job.message;
    plugin->build = job.recipe;
    return true;
}

static bool has(GPtrArray *names, const char *name)
{
    return g_ptr_array_find(names, g_intern_string(name), NULL);
}

static void find_checker(struct plugin *plugin, const struct object *object, GPtrArray *exports)
{
    static const char *const lab_names[] = {"mm_checkheap", "mm_check"};
    static const enum checker by_type[] = {CHECKER_NONE, CHECKER_VOID, CHECKER_BOOL, CHECKER_INT};
    plugin->checker_name = "mm_verify";
    plugin->checker = has(exports, plugin->checker_name) ? CHECKER_TEXT : CHECKER_NONE;
    for (size_t i = 0; i < G_N_ELEMENTS(lab_names) && plugin->checker == CHECKER_NONE; i++) {
        plugin->checker_name = lab_names[i];
        if (has(exports, lab_names[i]))
            plugin->checker = by_type[object_return_type(object, lab_names[i])];
    }
}

static bool check_exports(struct plugin *plugin, GPtrArray *exports, GError **error)
{
    static const char *const needed[][4] = {[INTERFACE_LAB] = {"mm_malloc", "mm_free", "mm_init"},
                                            [INTERFACE_LIBC] = {"malloc", "free"}};
    if (plugin->origin == ORIGIN_LIBRARY && !has(exports, "mm_malloc") && has(exports, "malloc"))
        plugin->interface = INTERFACE_LIBC;
    for (const char *const *name = needed[plugin->interface]; *name; name++) {
        if (has(exports, *name))
            continue;
        if (plugin->origin != ORIGIN_SOURCE)
            return fail(error,
                        "%s does not export %s; export mm_init, mm_malloc, mm_free and "
                        "mm_realloc, or malloc and free",
                        plugin->argument, *name);
        plugin->library = NULL;
        plugin->build_error = text_format("%s does not define %s", path_base(plugin->path), *name);
        break;
    }
    return true;
}

/* LD_PRELOAD splits at spaces and colons, so a path that has one goes by a link in the cache. */
static bool choose_preload(struct plugin *plugin, GError **error)
{
    plugin->preload = plugin->library;
    if (!strpbrk(plugin->library, " :"))
        return true;
    const char *links = cache_folder("links", error);
    if (!links)
        return false;
    plugin->preload = path_join(
        links, text_take(g_compute_checksum_for_string(G_CHECKSUM_SHA256, plugin->library, -1)));
    return (!strpbrk(links, " :") &&
            (symlink(plugin->library, plugin->preload) == 0 || errno == EEXIST)) ||
           fail(error, "%s cannot be preloaded; move it to a path with no space or colon",
                plugin->library);
}

static bool inspect(struct plugin *plugin, GError **error)
{
    OBJECT_AUTO *object = object_open(plugin->library, error);
    if (!object)
        return false;
    g_autoptr(GPtrArray) exports = object_dynamic_names(object, true);
    g_autoptr(GPtrArray) imports = object_dynamic_names(object, false);
    GPtrArray *telling = has(exports, "mm_malloc") || has(exports, "malloc") ? imports : exports;
    list_each (const char, name, telling)
        if (!edition_is_supported(name, error))
            return false;
    if (!check_exports(plugin, exports, error))
        return false;
    bool is_lab = plugin->interface == INTERFACE_LAB;
    plugin->has_calloc = has(exports, is_lab ? "mm_calloc" : "calloc");
    plugin->has_memalign = has(exports, is_lab ? "mm_memalign" : "posix_memalign");
    if (!is_lab)
        return choose_preload(plugin, error);
    plugin->static_bytes = object_static_bytes(object);
    if (plugin->is_confined)
        return true; /* its debug information is not read in this process */
    find_checker(plugin, object, exports);
    if (plugin->origin == ORIGIN_LIBRARY ||
        (plugin->origin == ORIGIN_SOURCE && !plugin->lab.folder)) {
        enum return_type type = object_return_type(object, "mm_init");
        if (type != RETURNS_UNKNOWN && (type == RETURNS_BOOL) != plugin->init_returns_bool) {
            plugin->init_returns_bool = type == RETURNS_BOOL;
            plugin->sbrk_takes_int = type != RETURNS_BOOL;
        }
    }
    return true;
}

bool plugin_build(struct plugin *plugin, const struct edition *edition, GError **error)
{
    if (plugin->build_error)
        return true;
    if (plugin->lab.folder)
        edition = &plugin->lab.edition;
    if (plugin->origin == ORIGIN_BUNDLED)
        edition = edition_find(EDITION_DEFAULT, NULL);
    plugin->init_returns_bool = edition->init_returns_bool;
    plugin->sbrk_takes_int = edition->sbrk_takes_int;
    plugin->library = plugin->path;
    if (plugin->origin == ORIGIN_BUNDLED) {
        plugin->library =
            path_in_lib(text_format("allocators/%d/%s.so", plugin->bits, plugin->item->name));
        plugin->build = plugin->item->build;
    } else if (plugin->origin == ORIGIN_SOURCE && !compile_source(plugin, error)) {
        return false;
    }
    return !plugin->library || inspect(plugin, error);
}
