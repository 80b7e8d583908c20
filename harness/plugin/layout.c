#include "plugin/layout.h"
#include "util/files.h"
#include "util/list.h"

static const char *const places[] = {".", "src", "include"};
static const char *const trace_places[] = {"traces", "tracefiles", "src/traces"};

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static const char *file_in(const char *folder, const char *name)
{
    const char *path = text_take(g_canonicalize_filename(name, folder));
    return path_is_file(path) ? path : NULL;
}

const char *layout_find(const char *home, const char *name)
{
    const char *path = NULL;
    for (size_t i = 0; !path && i < G_N_ELEMENTS(places); i++)
        path = file_in(home, path_join(places[i], name));
    return path;
}

GPtrArray *layout_places(const char *home)
{
    GPtrArray *found = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        if (path_is_folder(path_join(home, places[i])))
            list_add(found, path_absolute(path_join(home, places[i])));
    return found;
}

const char *layout_makefile(const char *home)
{
    static const char *const names[] = {"GNUmakefile", "makefile", "Makefile"};
    const char *path = NULL;
    for (size_t i = 0; !path && i < G_N_ELEMENTS(names); i++)
        path = file_in(home, names[i]);
    return path;
}

static bool looks_like_lab(const char *home)
{
    return layout_find(home, "mdriver.c") || layout_find(home, "config.h") ||
           file_in(home, COURSE_FILE);
}

const char *layout_home_of_source(const char *folder)
{
    folder = path_absolute(folder);
    const char *above = path_folder(folder);
    if (!g_str_equal(path_base(folder), "src") || layout_makefile(folder) ||
        file_in(folder, COURSE_FILE))
        return folder;
    return looks_like_lab(above) || layout_own_traces(above, false) ? above : folder;
}

const char *layout_home_of_folder(const char *folder)
{
    folder = path_absolute(folder);
    const char *inner = path_join(folder, "src"), *only = NULL;
    if (!layout_makefile(folder) && layout_makefile(inner) && looks_like_lab(inner))
        return inner;
    if (looks_like_lab(folder))
        return layout_home_of_source(folder);
    g_autoptr(GPtrArray) names = folder_list(folder, NULL);
    for (guint i = 0; names && i < names->len; i++) {
        inner = path_join(folder, names->pdata[i]);
        if (file_in(inner, "mdriver.c") && only)
            return folder;
        only = file_in(inner, "mdriver.c") ? inner : only;
    }
    return only ? path_absolute(only) : layout_home_of_source(folder);
}

bool layout_defines(const char *path, const char *function)
{
    g_autoptr(GString) text = path_is_file(path) ? file_read(path) : NULL;
    return text &&
           matches(text_format("\\b%s\\s*\\([^(){};]*\\)(\\s|/\\*.*?\\*/|//.*)*\\{", function),
                   text->str);
}

GPtrArray *layout_sources(const char *folder, const char *home, const char *linked)
{
    GPtrArray *sources = g_ptr_array_new();
    const char *main = file_in(path_absolute(folder), "mm.c");
    list_add(sources, main ? main : layout_find(home, "mm.c"));
    if (sources->len)
        return sources;
    g_autoptr(GPtrArray) folders = layout_places(home);
    list_each (const char, place, folders) {
        g_autoptr(GPtrArray) names = folder_list(place, NULL);
        for (guint i = 0; names && i < names->len; i++) {
            const char *path = path_join(place, names->pdata[i]);
            if (matches("^mm.*\\.c$", names->pdata[i]) && layout_defines(path, "mm_init"))
                list_add(sources, path);
        }
    }
    if (linked && !list_has(sources, linked))
        list_add(sources, linked);
    return sources;
}

GPtrArray *layout_trace_folders(const char *home, const char *named)
{
    GPtrArray *folders = g_ptr_array_new();
    list_add(folders, named ? text_take(g_canonicalize_filename(named, home)) : NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(trace_places); i++)
        list_add(folders, path_join(home, trace_places[i]));
    list_add(folders, home, path_join(path_folder(home), "traces"),
             path_join(path_folder(home), "tracefiles"));
    g_autoptr(GPtrArray) names = folder_list(home, NULL);
    for (guint i = 0; names && i < names->len; i++)
        if (path_is_folder(path_join(home, names->pdata[i])))
            list_add(folders, path_join(home, names->pdata[i]));
    g_ptr_array_add(folders, NULL);
    return folders;
}

/* What `bench check` leaves behind does not count. */
static bool has_trace(const char *folder)
{
    g_autoptr(GPtrArray) names = folder_list(folder, NULL);
    for (guint i = 0; names && i < names->len; i++)
        if (matches("(?i)^(?!fault(-\\d+)?\\.rep$).*\\.(rep|trace)(\\.zst)?$", names->pdata[i]))
            return true;
    return false;
}

const char *layout_own_traces(const char *home, bool or_beside)
{
    for (size_t i = 0; i < G_N_ELEMENTS(trace_places); i++)
        if (has_trace(path_join(home, trace_places[i])))
            return path_join(home, trace_places[i]);
    return or_beside && has_trace(home) ? home : NULL;
}

GPtrArray *layout_includes(const GString *text)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GRegex) include =
        g_regex_new("#\\s*include\\s*[\"<](?:\\./)?([^\">\\n]+)[\">]", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(include, text->str, (gssize)text->len, 0, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL))
        list_add(names, text_take(g_match_info_fetch(match, 1)));
    return names;
}
