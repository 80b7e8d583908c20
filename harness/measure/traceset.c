#include "measure/traceset.h"
#include "plugin/layout.h"
#include "trace/collect.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include <errno.h>
#include <string.h>

static bool refuse_absent(const struct lab *lab, const char *what, GError **error)
{
    const char *folder = path_relative(lab->folder, ".");
    return fail(error,
                "%s; name their folder with -t. Our stand-ins give another score than the "
                "course's: %s %s --suite lab",
                what, text_shell_word(program_invocation_name),
                text_shell_word(strlen(folder) < strlen(lab->folder) ? folder : lab->folder));
}

/* With no list, it is all that the lab has. A course file alone may leave the traces to us. */
static bool collect_unlisted(const struct lab *lab, const struct edition *edition, GPtrArray *paths,
                             GError **error)
{
    const char *folder =
        lab->has_trace_folder ? lab->trace_folder : layout_own_traces(lab->folder, true);
    if (!folder && lab->has_driver)
        folder = layout_own_traces(path_folder(lab->folder), false);
    g_auto(GStrv) standard = g_strsplit(edition->traces, " ", -1);
    if (folder)
        return collect_folder(folder, lab->has_driver ? NULL : standard, paths, error);
    return (lab->course && !lab->has_driver) ||
           refuse_absent(lab, text_format("%s has no traces, and no list of them", lab->folder),
                         error);
}

static GPtrArray *trace_folders(const struct lab *lab)
{
    GPtrArray *folders = layout_trace_folders(lab->folder, lab->trace_folder);
    if (lab->course && !path_is_same(path_folder(lab->course), lab->folder)) {
        g_ptr_array_set_size(folders, (int)folders->len - 1);
        g_ptr_array_extend_and_steal(folders, layout_trace_folders(path_folder(lab->course), NULL));
    }
    return folders;
}

static bool collect_lab(const struct lab *lab, GPtrArray *paths, GError **error)
{
    if (!*lab->traces)
        return collect_unlisted(lab, &lab->edition, paths, error);
    g_auto(GStrv) names = g_strsplit(lab->traces, "\n", -1);
    g_autoptr(GPtrArray) folders = trace_folders(lab);
    const char *missing = collect_listed((const char *const *)folders->pdata, names, paths);
    return !missing || refuse_absent(lab,
                                     text_format("%s lists traces that are not in its TRACEDIR, "
                                                 "beside it, or in a folder in or beside it (%s)",
                                                 lab->folder, missing),
                                     error);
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

static bool mark_hidden(const GPtrArray *traces, const char *name)
{
    bool is_there = false;
    list_each (struct trace, trace, traces) {
        const char *file = path_base(trace->path), *wanted = path_base(name);
        if (g_str_equal(file, wanted) || g_str_equal(file, text_format("%s.zst", wanted)))
            is_there = trace->is_hidden = true;
    }
    return is_there;
}

/* Hidden traces come after the others, unless the user has chosen the traces. */
static bool add_hidden(struct traceset *set, const struct lab *lab, bool are_chosen, GError **error)
{
    g_autoptr(GPtrArray) names = text_split_lines(lab->hidden_traces), folders = trace_folders(lab);
    list_each (char, name, names) {
        g_autoptr(GPtrArray) paths = g_ptr_array_new();
        if (mark_hidden(set->list, name))
            continue;
        if (collect_listed((const char *const *)folders->pdata, (char *[]){name, NULL}, paths))
            set->absent_hidden = text_intern(name);
        else if (!are_chosen && !collect_load(paths, set->list, error))
            return false;
        mark_hidden(set->list, name);
    }
    return true;
}

bool traceset_load(struct traceset *set, const GPtrArray *labs, const char *own_folder,
                   const struct edition *edition, const struct choices *choices, GError **error)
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
    bool are_chosen = paths->len;
    if (!paths->len && !load_labs_traces(set->list, labs, error))
        return false;
    if (!paths->len && !set->list->len && own_folder &&
        !collect_folder(own_folder, standard, paths, error))
        return false;
    set->are_stand_ins = !paths->len && !set->list->len;
    if (set->are_stand_ins && !collect_suite(SUITE_DEFAULT, paths, error))
        return false;
    if (!collect_load(paths, set->list, error))
        return false;
    set->name = text_intern(name_trace_set(set->list, choices->files->len > 0));
    return !labs->len || add_hidden(set, labs->pdata[0], are_chosen, error);
}
