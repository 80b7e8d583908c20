#include "plugin/mirror.h"
#include "plugin/cache.h"
#include "plugin/compile.h"
#include "plugin/constants.h"
#include "plugin/layout.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include <string.h>

struct copy {
    const char *path;
    GString *text;
    char *code; /* of the original */
};

static void free_copy(void *data)
{
    struct copy *copy = data;
    g_string_free(copy->text, TRUE);
    g_free(copy->code);
    g_free(copy);
}

static void add_copy(GPtrArray *copies, const char *path)
{
    path = path ? text_take(g_canonicalize_filename(path, NULL)) : NULL;
    list_each (const struct copy, copy, copies)
        if (g_strcmp0(copy->path, path) == 0)
            return;
    GString *text = path ? file_read(path) : NULL;
    if (text)
        list_add(copies, g_memdup2(&(struct copy){path, text, constants_code_of(text)},
                                   sizeof(struct copy)));
}

/* As the compiler looks for it; or NULL. */
static const char *find_file(const char *name, const char *beside, const GPtrArray *folders)
{
    const char *path = text_take(g_canonicalize_filename(name, path_folder(beside)));
    for (guint i = 0; i < folders->len && !path_is_file(path); i++)
        path = path_join(folders->pdata[i], name);
    return path_is_file(path) ? path : NULL;
}

/* The source, its lab's helpers, all that they include, and the list.c of each list.h. */
static GPtrArray *collect(const struct plugin *plugin)
{
    GPtrArray *copies = g_ptr_array_new_with_free_func(free_copy);
    g_autoptr(GPtrArray) folders = plugin_header_folders(plugin),
                         helpers = text_split_lines(plugin->lab.helpers);
    g_ptr_array_insert(folders, 0, (void *)path_folder(plugin->source));
    add_copy(copies, plugin->source);
    list_each (const char, helper, helpers)
        add_copy(copies, helper);
    for (guint i = 0; i < copies->len; i++) {
        const struct copy *copy = copies->pdata[i];
        g_autoptr(GPtrArray) names = layout_includes(copy->text);
        list_each (const char, name, names) {
            const char *header = find_file(name, copy->path, folders);
            add_copy(copies, header);
            const char *source =
                text_format("%.*sc", (int)strlen(path_base(name)) - 1, path_base(name));
            if (header && g_str_has_suffix(name, ".h") && !compile_is_drivers(source))
                add_copy(copies, find_file(source, header, folders));
        }
    }
    return copies;
}

static struct mentions count_mentions(const GPtrArray *copies, const char *name)
{
    struct mentions mentions = {0};
    list_each (const struct copy, copy, copies)
        constants_count(copy->code, name, &mentions);
    return mentions;
}

static bool refuse_unused(const struct plugin *plugin, const GPtrArray *copies, const char *name,
                          GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new(), used = g_ptr_array_new();
    list_each (const struct copy, copy, copies)
        constants_list(copy->code, names);
    list_each (const char, other, names)
        list_add(used, count_mentions(copies, other).uses ? other : NULL);
    return fail(error, "%s never uses %s; %s", plugin->spec.base, name,
                used->len
                    ? text_format("the nearest of its constants: %s", text_nearest(used, name))
                    : "it has no constants to set");
}

/* 1<<12 must stay one number where the source divides it. */
static const char *enclose(const char *value)
{
    return g_regex_match_simple("^[^\"].*[-+*/%<>|&^?]", value, G_REGEX_RAW, 0)
               ? text_format("(%s)", value)
               : value;
}

/* As a variable, or a macro with parameters. Otherwise the source may be waiting for a -D. */
static bool is_declared(const GPtrArray *copies, const char *name)
{
    const char *pattern =
        text_format("\\b%1$s\\s*(\\(|=[^=])|\\b(int|long|size_t|unsigned)\\s+%1$s\\b", name);
    list_each (const struct copy, copy, copies)
        if (g_regex_match_simple(pattern, copy->code, G_REGEX_RAW, 0))
            return true;
    return false;
}

static bool set_constant(const struct plugin *plugin, const GPtrArray *copies, const char *setting,
                         GPtrArray *flags, GError **error)
{
    g_auto(GStrv) halves = g_strsplit(setting, "=", 2);
    const char *name = halves[0], *value = enclose(halves[1]), *own = plugin_flags(plugin);
    struct mentions mentions = count_mentions(copies, name);
    bool is_flag = own && g_regex_match_simple(text_format("^-D%s\\b", name), own,
                                               G_REGEX_RAW | G_REGEX_MULTILINE, 0);
    if (!mentions.uses)
        return refuse_unused(plugin, copies, name, error);
    if (!*value || g_regex_match_simple("[\\r\\n]|\\\\$|/[/*]", value, G_REGEX_RAW, 0))
        return fail(error, "%s needs a value on one line, such as %s=64", name, name);
    if (!mentions.definitions && !mentions.tests && !is_flag && is_declared(copies, name))
        return fail(error,
                    "%s in %s is no #define, const or member of an enum, so it cannot be set", name,
                    plugin->spec.base);
    list_each (struct copy, copy, copies)
        constants_set(copy->text, name, value);
    if (is_flag || !mentions.definitions)
        list_add(flags, text_format("-U%s", name), text_format("-D%s=%s", name, value));
    return true;
}

bool mirror_make(struct plugin *plugin, GError **error)
{
    TEXT_SCOPE;
    g_autoptr(GPtrArray) copies = collect(plugin), flags = g_ptr_array_new();
    list_each (const char, setting, plugin->spec.settings)
        if (!set_constant(plugin, copies, setting, flags, error))
            return false;
    plugin->macro_flags = text_intern(text_join(flags, "\n"));
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(sum, (const guchar *)plugin->macro_flags, -1);
    list_each (const struct copy, copy, copies) {
        g_checksum_update(sum, (const guchar *)copy->path, -1);
        g_checksum_update(sum, (const guchar *)copy->text->str, (gssize)copy->text->len);
    }
    const char *root = text_format("mirrors/%.32s", g_checksum_get_string(sum));
    plugin->mirror = text_intern(cache_folder(root, error));
    list_each (const struct copy, copy, copies)
        if (!plugin->mirror || !cache_folder(path_join(root, path_folder(copy->path)), error) ||
            !cache_keep(mirror_path(plugin, copy->path), copy->text->str, copy->text->len, error))
            return false;
    return plugin->mirror;
}

const char *mirror_path(const struct plugin *plugin, const char *path)
{
    return plugin->mirror
               ? path_join(plugin->mirror, text_take(g_canonicalize_filename(path, NULL)))
               : path;
}
