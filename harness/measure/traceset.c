#include "measure/traceset.h"
#include "trace/collect.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"

static bool collect_lab(const struct lab *lab, GPtrArray *paths, GError **error)
{
    g_auto(GStrv) names = g_strsplit(lab->traces, "\n", -1);
    const char *folders[] = {text_take(g_canonicalize_filename(lab->trace_folder, lab->folder)),
                             path_join(lab->folder, "traces"), lab->folder, NULL};
    const char *missing = *names ? collect_listed(folders, names, paths) : "any trace";
    return !missing ||
           fail(error,
                "%s/config.h lists traces that are not in its TRACEDIR, its traces/ or beside it "
                "(%s); name their folder with -t, or choose our stand-ins with --suite lab",
                lab->folder, missing);
}

static bool are_same_traces(const GPtrArray *these, const GPtrArray *those)
{
    for (guint i = 0; i < these->len && these->len == those->len; i++)
        if (((struct trace *)these->pdata[i])->hash != ((struct trace *)those->pdata[i])->hash)
            return false;
    return these->len == those->len;
}

static bool load_labs_traces(GPtrArray *traces, const GPtrArray *labs, GError **error)
{
    const struct lab *first = NULL;
    list_each (const struct lab, lab, labs) {
        if (first && g_str_equal(first->folder, lab->folder))
            continue;
        g_autoptr(GPtrArray) paths = g_ptr_array_new();
        g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func((GDestroyNotify)trace_free);
        if (!collect_lab(lab, paths, error) || !collect_load(paths, first ? others : traces, error))
            return false;
        if (first && !are_same_traces(traces, others))
            return fail(error,
                        "%s and %s have different traces, and a run has one set; choose with -t",
                        first->folder, lab->folder);
        first = first ? first : lab;
    }
    return true;
}

GStrv traceset_standard_names(const GPtrArray *labs, const struct edition *edition)
{
    return labs->len ? g_strsplit(((const struct lab *)labs->pdata[0])->traces, "\n", -1)
                     : g_strsplit(edition->traces, " ", -1);
}

static const char *name_trace_set(const GPtrArray *traces, bool are_chosen_files)
{
    const struct trace *first = traces->pdata[0];
    if (are_chosen_files && traces->len == 1)
        return first->name;
    const char *folder = path_folder(path_absolute(first->path));
    list_each (const struct trace, trace, traces)
        if (are_chosen_files || !path_is_same(path_folder(path_absolute(trace->path)), folder))
            return "chosen traces";
    if (first->suite)
        return first->suite;
    return text_name(path_join(path_base(path_folder(folder)), path_base(folder)));
}

bool traceset_load(struct traceset *set, const GPtrArray *labs, const struct edition *edition,
                   const struct choices *choices, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_auto(GStrv) standard = traceset_standard_names(labs, edition);
    list_each (const char, suite, choices->suites)
        if (!collect_suite(suite, paths, error))
            return false;
    list_each (const char, folder, choices->folders)
        if (!collect_folder(folder, standard, paths, error))
            return false;
    g_ptr_array_extend(paths, choices->files, NULL, NULL);
    if (!paths->len && !load_labs_traces(set->list, labs, error))
        return false;
    set->are_stand_ins = !paths->len && !set->list->len;
    if (set->are_stand_ins && !collect_suite(SUITE_DEFAULT, paths, error))
        return false;
    if (!collect_load(paths, set->list, error))
        return false;
    set->name = text_intern(name_trace_set(set->list, choices->files->len > 0));
    return true;
}
