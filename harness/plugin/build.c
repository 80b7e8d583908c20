#include "plugin/build.h"
#include "plugin/compile.h"
#include "plugin/helpers.h"
#include "plugin/mirror.h"
#include "plugin/object.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include "util/tool.h"
#include <string.h>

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

/* A mirror has only the headers that an #include spells out. */
static GPtrArray *header_folders(const struct plugin *plugin)
{
    GPtrArray *folders = plugin_header_folders(plugin);
    for (guint i = 0, count = folders->len; plugin->mirror && i < count; i++)
        g_ptr_array_insert(folders, (gint)i,
                           (void *)mirror_path(plugin, folders->pdata[2 * (size_t)i]));
    list_add(folders, plugin->mirror ? path_folder(plugin->source) : NULL);
    return folders;
}

/* A submission is built in a copy, which has the lab's headers and helpers beside it. */
static bool compile_with_helpers(const struct plugin *plugin, struct compilation *job,
                                 GError **error)
{
    bool is_copy = plugin->trust != TRUST_FULL;
    g_autoptr(GPtrArray) folders = is_copy ? NULL : header_folders(plugin);
    g_autoptr(GPtrArray) candidates = text_split_lines(plugin->lab.helpers),
                         chosen = g_ptr_array_new();
    for (guint i = 0; i < candidates->len; i++)
        candidates->pdata[i] =
            (void *)(is_copy ? path_join(job->headers, path_base(candidates->pdata[i]))
                             : mirror_path(plugin, candidates->pdata[i]));
    struct compilation whole = *job;
    whole.folders = folders;
    whole.adapter = candidates->len ? NULL : job->adapter;
    if (!compile_as_course(&whole, error) || !helpers_add(&whole, candidates, chosen, error))
        return false;
    if (whole.output && whole.adapter != job->adapter) {
        whole.adapter = job->adapter;
        if (!compile(&whole, error))
            return false;
    }
    whole.folders = whole.helpers = NULL;
    *job = whole;
    return true;
}

static struct compilation compilation_of(const struct plugin *plugin)
{
    const char *source = mirror_path(plugin, plugin->source);
    return (struct compilation){.source = source,
                                .headers = path_folder(source),
                                .flags = plugin_flags(plugin),
                                .mirror = plugin->mirror,
                                .macro_flags = plugin->macro_flags,
                                .bits = plugin->bits,
                                .is_library = true,
                                .trust = plugin->trust,
                                .bool_interface = plugin->init_returns_bool};
}

/* A file with no mm.h of its own may be written for either interface, so it gets both of ours. */
static bool compile_source(struct plugin *plugin, GError **error)
{
    const struct compilation first = compilation_of(plugin);
    struct compilation job = first, other = first;
    other.bool_interface = !first.bool_interface;
    if (!compile_with_helpers(plugin, &job, error))
        return false;
    if (!job.output && !plugin->lab.folder && !plugin->item &&
        !path_is_file(path_join(job.headers, "mm.h"))) {
        if (!compile_as_course(&other, error))
            return false;
        /* If both fail, the wrong interface is the one that objects to mm_init itself. */
        if (other.output || (strstr(job.message, "mm_init") && !strstr(other.message, "mm_init"))) {
            job = other;
            plugin->init_returns_bool = job.bool_interface;
            plugin->sbrk_takes_int = !job.bool_interface;
        }
    }
    plugin->library = text_intern(job.output);
    plugin->build_error = g_strdup(job.message);
    plugin->build = text_intern(job.recipe);
    return true;
}

static bool inspect(struct plugin *plugin, GError **error)
{
    g_autoptr(Object) library = object_open(plugin->library, error);
    if (!library)
        return false;
    g_autoptr(GPtrArray) exports = object_dynamic_names(library, true);
    if (plugin->origin == ORIGIN_SOURCE && plugin->trust == TRUST_FULL)
        plugin->interface =
            interface_of(exports) == &interface_pool ? &interface_pool : &interface_lab;
    const char *missing = interface_missing(plugin->interface, exports);
    g_autoptr(GError) refusal = NULL;
    g_autoptr(GPtrArray) imports = object_dynamic_names(library, false);
    if (!edition_is_supported(exports, imports, &refusal) && plugin->trust == TRUST_FULL)
        return fail(error, "%s", refusal->message);
    if (missing && plugin->origin != ORIGIN_SOURCE)
        return fail(error,
                    "%s does not export %s; export mm_init, mm_malloc, mm_free and "
                    "mm_realloc, or malloc and free",
                    plugin->spec.base, missing);
    if (refusal) { /* one submission for another course must not stop the class */
        plugin_refuse(plugin, refusal->message);
        return true;
    }
    plugin->has_calloc = list_has(exports, plugin->interface->functions[OP_CALLOC]);
    plugin->has_memalign = list_has(exports, plugin->interface->functions[OP_MEMALIGN]);
    bool is_inspected = plugin->interface->inspect(plugin, library, error);
    if (missing)
        plugin_refuse(plugin, text_format("%s does not define %s. If it has other names, a few "
                                          "lines adapt it: see plugins.md",
                                          path_base(plugin->path), missing));
    return is_inspected;
}

bool plugin_build(struct plugin *plugin, const struct edition *edition, GError **error)
{
    if (plugin->build_error)
        return true;
    if (plugin->lab.folder)
        edition = &plugin->lab.edition;
    if (plugin->origin == ORIGIN_BUNDLED) {
        plugin->alignment =
            edition->scoring.alignment > LAB_ALIGNMENT ? PROGRAM_ALIGNMENT : LAB_ALIGNMENT;
        edition = edition_default();
    }
    plugin->init_returns_bool = edition->init_returns_bool;
    plugin->sbrk_takes_int = edition->sbrk_takes_int;
    plugin->library = plugin->path;
    bool is_aligned = plugin->alignment == PROGRAM_ALIGNMENT;
    if (plugin->origin == ORIGIN_BUNDLED && !plugin->mirror &&
        (!is_aligned || plugin->bits == 64)) {
        const char *form = is_aligned ? "aligned" : text_format("%d", plugin->bits);
        plugin->library =
            text_intern(path_in_lib(text_format("allocators/%s/%s.so", form, plugin->item->name)));
        plugin->build = text_intern(
            text_format("%s%s", plugin->item->build, is_aligned ? " " ALIGNED_FLAG : ""));
    } else if (plugin->source && !compile_source(plugin, error)) {
        return false;
    }
    return !plugin->library || inspect(plugin, error);
}

const char *plugin_adapt(const struct plugin *plugin, enum adapter adapter, GError **error)
{
    if (plugin->origin == ORIGIN_BUNDLED && !plugin->mirror)
        return path_in_lib(text_format("allocators/adapted/%s.so", plugin->item->name));
    struct compilation job = compilation_of(plugin);
    job.adapter =
        path_in_lib(adapter == ADAPTER_PLAIN ? "adapter/libplain.a" : "adapter/libheaded.a");
    if (compile_with_helpers(plugin, &job, error) && !job.output)
        error_set(error, "%s cannot be linked with the adapter:\n%s", plugin->name, job.message);
    return *error ? NULL : job.output;
}

struct plugin *plugin_rebuild(const struct plugin *plugin, enum purpose purpose, char **warnings,
                              GError **error)
{
    struct compilation job = compilation_of(plugin);
    job.purpose = purpose;
    if (!plugin->source || !plugin->library || !compile_with_helpers(plugin, &job, error) ||
        !job.output)
        return NULL;
    struct plugin *copy = plugin_copy(plugin);
    copy->library = text_intern(job.output);
    copy->build = text_intern(job.recipe);
    if (warnings)
        *warnings = g_strdup(job.warnings);
    return copy;
}
