#include "trace/collect.h"
#include "trace/read.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include "util/parallel.h"

static bool is_trace_name(const char *name)
{
    return g_regex_match_simple("\\.(rep|trace|zst)$", name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static const char *find_trace(const char *folder, const char *name)
{
    const char *path = g_path_is_absolute(name) ? text_copy(name) : path_join(folder, name);
    if (!path_is_file(path))
        path = text_format("%s.zst", path);
    return path_is_file(path) ? path : NULL;
}

const char *collect_listed(const char *const *folders, char **names, GPtrArray *paths)
{
    size_t furthest = 0;
    for (; *folders; folders++) {
        size_t found = 0;
        while (names[found] && find_trace(*folders, names[found]))
            found++;
        furthest = MAX(furthest, found);
        if (names[found])
            continue;
        for (size_t i = 0; i < found; i++)
            list_add(paths, find_trace(*folders, names[i]));
        return NULL;
    }
    return text_copy(names[furthest]);
}

static void note_left_out(const char *folder, const GPtrArray *left_out)
{
    enum { SHOWN = 4 };
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < MIN(left_out->len, SHOWN); i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", path_base(left_out->pdata[i]));
    if (left_out->len > SHOWN)
        g_string_append_printf(names, " and %u more", left_out->len - SHOWN);
    if (left_out->len)
        note("using the course's standard traces in %s; left out: %s", folder, names->str);
}

bool collect_folder(const char *folder, char **standard, GPtrArray *paths, GError **error)
{
    g_autoptr(GPtrArray) names = folder_list(folder, error);
    if (!names)
        return false;
    bool is_standard =
        standard && *standard && !collect_listed((const char *[]){folder, NULL}, standard, paths);
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    list_each (const char, name, names) {
        const char *path = path_join(folder, name);
        if (is_trace_name(name) && path_is_file(path) && !(is_standard && list_has(paths, path)))
            list_add(others, path);
    }
    if (is_standard)
        note_left_out(folder, others);
    else
        g_ptr_array_extend(paths, others, NULL, NULL);
    return is_standard || others->len ||
           fail(error, "%s has no .rep, .trace or .zst file; name other files with -f", folder);
}

static const char *suites_folder(void) { return path_absolute(path_in_share("traces")); }

GPtrArray *collect_suite_names(void)
{
    g_autoptr(GPtrArray) names = folder_list(suites_folder(), NULL);
    GPtrArray *suites = g_ptr_array_new();
    for (guint i = 0; names && i < names->len; i++)
        if (path_is_folder(path_join(suites_folder(), names->pdata[i])))
            list_add(suites, names->pdata[i]);
    return suites;
}

bool collect_suite(const char *suite, GPtrArray *paths, GError **error)
{
    g_autoptr(GPtrArray) suites = collect_suite_names();
    if (!list_has(suites, suite))
        return fail(error, "there is no suite called %s; `bench list` shows them", suite);
    return collect_folder(path_join(suites_folder(), suite), NULL, paths, error);
}

struct load {
    const char *path;
    struct trace *trace;
    GError *error;
};

static void load_one(size_t index, void *context)
{
    struct load *load = (struct load *)context + index;
    load->trace = trace_read(load->path, &load->error);
}

bool collect_load(const GPtrArray *paths, GPtrArray *traces, GError **error)
{
    g_autofree struct load *loads = g_new0(struct load, paths->len);
    for (guint i = 0; i < paths->len; i++)
        loads[i].path = paths->pdata[i];
    parallel_for(paths->len, load_one, loads);

    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    bool loaded = true;
    for (guint i = 0; i < paths->len; i++) {
        struct trace *trace = loads[i].trace;
        if (!trace) {
            g_propagate_error(loaded ? error : NULL, loads[i].error);
            loaded = false;
            continue;
        }
        trace->name = text_distinct(taken, trace->name);
        const char *folder = path_folder(path_absolute(trace->path));
        if (path_is_same(path_folder(folder), suites_folder()))
            trace->suite = text_intern(path_base(folder));
        list_add(traces, trace);
    }
    return loaded;
}
