#include "measure/plan.h"
#include "measure/replay.h"
#include "trace/collect.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include "util/parallel.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

void choices_init(struct choices *choices)
{
    *choices = (struct choices){.allocators = g_ptr_array_new(),
                                .files = g_ptr_array_new(),
                                .folders = g_ptr_array_new(),
                                .suites = g_ptr_array_new(),
                                .settings = {.heap_limit = -1}};
}

void choices_clear(struct choices *choices)
{
    g_ptr_array_unref(choices->allocators);
    g_ptr_array_unref(choices->files);
    g_ptr_array_unref(choices->folders);
    g_ptr_array_unref(choices->suites);
}

static void free_trace(void *trace) { trace_free(trace); }

void plan_init(struct plan *plan, const struct choices *choices)
{
    *plan = (struct plan){.plugins = g_ptr_array_new_with_free_func(g_free),
                          .traces = g_ptr_array_new_with_free_func(free_trace),
                          .settings = choices->settings,
                          .time_is_default = choices->settings.time == 0,
                          .latency = choices->latency,
                          .check_every = choices->heap_check,
                          .hang_secs = DEFAULT_HANG,
                          .options = ""};
    if (plan->time_is_default)
        plan->settings.time = DEFAULT_TIME;
    if (choices->check_only)
        plan->settings.time = NAN;
    if (plan->settings.heap_limit > 0)
        plan->options = text_format(" --heap-limit %" PRId64, plan->settings.heap_limit);
    if (plan->settings.timeout == 0)
        plan->settings.timeout = DEFAULT_TIMEOUT;
    if (plan->settings.timeout != DEFAULT_TIMEOUT)
        plan->options = text_format("%s --timeout %g", plan->options, plan->settings.timeout);
    if (plan->settings.touch)
        plan->options = text_format("%s --touch", plan->options);
}

void plan_clear(struct plan *plan)
{
    g_clear_pointer(&plan->plugins, g_ptr_array_unref);
    g_clear_pointer(&plan->traces, g_ptr_array_unref);
}

uint64_t plan_heap_limit(const struct plan *plan, const struct trace *trace)
{
    if (plan->settings.heap_limit > 0)
        return (uint64_t)plan->settings.heap_limit;
    uint64_t limit = (uint64_t)plan->edition.scoring.heap_limit;
    return trace->has_course_header && trace->peak_bytes <= limit ? limit : 0;
}

struct plugin *plan_add_plugin(struct plan *plan, struct plugin *plugin)
{
    if (!plugin)
        return NULL;
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    list_each (const struct plugin, other, plan->plugins)
        g_hash_table_add(taken, (void *)other->name);
    plugin->name = text_distinct(taken, plugin->name);
    if (!plugin->item)
        plugin->family = plugin->name;
    list_add(plan->plugins, plugin);
    return plugin;
}

static const char *scoring_key(const struct edition *edition)
{
    const struct scoring *s = &edition->scoring;
    return text_format("%s %a %a %a %a %a %a %a %" PRId64 " %" PRId64, s->name, s->util_weight,
                       s->util_min, s->util_max, s->kops_min, s->kops_max, edition->ratio_min,
                       edition->ratio_max, s->alignment, s->heap_limit);
}

static bool choose_constants(struct plan *plan, const char *scoring, GError **error)
{
    const struct edition *edition = edition_find(scoring ? scoring : EDITION_DEFAULT, error);
    if (!edition)
        return false;
    const struct lab *first = NULL;
    list_each (const struct plugin, plugin, plan->plugins) {
        const struct lab *lab = &plugin->lab;
        if (!lab->folder ||
            (scoring && strcmp(lab->edition.scoring.name, edition->scoring.name) != 0))
            continue;
        if (first && scoring_key(&first->edition) != scoring_key(&lab->edition)) {
            if (!scoring)
                return fail(error,
                            "%s and %s are scored differently, and a run has one scoring; run them "
                            "apart, or choose with --scoring",
                            first->folder, lab->folder);
            first = NULL;
            break;
        }
        first = lab;
    }
    plan->edition = first ? first->edition : *edition;
    if (scoring)
        plan->options = text_format("%s --scoring %s", plan->options, edition->scoring.name);
    return true;
}

bool plan_choose_edition(struct plan *plan, const struct choices *choices, GError **error)
{
    struct edition *edition = &plan->edition;
    if (!choose_constants(plan, choices->scoring, error))
        return false;
    if (choices->mean)
        edition->scoring.mean = choices->mean;
    if (choices->reference_kops > 0 && edition->ratio_max == 0)
        return fail(error, "the scoring %s has a fixed Kops range; leave out --reference-kops",
                    edition->scoring.name);
    if (choices->reference_kops > 0)
        edition_set_reference(edition, choices->reference_kops);
    return true;
}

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

static bool load_labs_traces(struct plan *plan, GError **error)
{
    const struct lab *first = NULL;
    list_each (const struct plugin, plugin, plan->plugins) {
        const struct lab *lab = &plugin->lab;
        if (!lab->folder || (first && first->folder == lab->folder))
            continue;
        g_autoptr(GPtrArray) paths = g_ptr_array_new();
        g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(free_trace);
        if (!collect_lab(lab, paths, error) ||
            !collect_load(paths, first ? others : plan->traces, error))
            return false;
        if (first && !are_same_traces(plan->traces, others))
            return fail(error,
                        "%s and %s have different traces, and a run has one set; choose with -t",
                        first->folder, lab->folder);
        first = first ? first : lab;
    }
    return true;
}

GStrv plan_standard_traces(const struct plan *plan)
{
    list_each (const struct plugin, plugin, plan->plugins)
        if (plugin->lab.folder)
            return g_strsplit(plugin->lab.traces, "\n", -1);
    return g_strsplit(plan->edition.traces, " ", -1);
}

static const char *name_trace_set(const GPtrArray *traces, bool are_chosen_files)
{
    const struct trace *first = traces->pdata[0];
    if (are_chosen_files && traces->len == 1)
        return first->name;
    const char *folder = path_folder(path_absolute(first->path));
    list_each (const struct trace, trace, traces)
        if (are_chosen_files || path_folder(path_absolute(trace->path)) != folder)
            return "chosen traces";
    if (first->suite)
        return first->suite;
    return text_name(path_join(path_base(path_folder(folder)), path_base(folder)));
}

bool plan_load_traces(struct plan *plan, const struct choices *choices, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_auto(GStrv) standard = plan_standard_traces(plan);
    list_each (const char, suite, choices->suites)
        if (!collect_suite(suite, paths, error))
            return false;
    list_each (const char, folder, choices->folders)
        if (!collect_folder(folder, standard, paths, error))
            return false;
    g_ptr_array_extend(paths, choices->files, NULL, NULL);
    if (!paths->len && !load_labs_traces(plan, error))
        return false;
    plan->has_stand_ins = !paths->len && !plan->traces->len;
    if (plan->has_stand_ins && !collect_suite(SUITE_DEFAULT, paths, error))
        return false;
    if (!collect_load(paths, plan->traces, error))
        return false;
    plan->suite = name_trace_set(plan->traces, choices->files->len > 0);
    return true;
}

struct builds {
    struct plan *plan;
    GError **errors;
};

static bool find_system_library(struct plugin *plugin, GError **error)
{
    plugin->library = plugin->preload = replay_find_library(plugin->item, plugin->bits);
    return plugin->library || fail(error, "%s is not installed at %d bit; install the package %s",
                                   plugin->item->name, plugin->bits, plugin->item->package);
}

static void build_one(size_t index, void *context)
{
    const struct builds *builds = context;
    struct plugin *plugin = builds->plan->plugins->pdata[index];
    GError **error = &builds->errors[index];
    if (plugin->origin == ORIGIN_SYSTEM)
        find_system_library(plugin, error);
    /* One submission that compiles and cannot be used must not stop the class. */
    else if (!plugin_build(plugin, &builds->plan->edition, error) && builds->plan->is_grading &&
             plugin->build) {
        plugin->library = NULL;
        plugin->build_error = g_intern_string((*error)->message);
        g_clear_error(error);
    }
}

bool plan_build(struct plan *plan, GError **error)
{
    g_autofree GError **errors = g_new0(GError *, plan->plugins->len);
    parallel_for(plan->plugins->len, build_one, &(struct builds){plan, errors});
    bool built = true;
    for (guint i = 0; i < plan->plugins->len; i++)
        if (errors[i]) {
            g_propagate_error(built ? error : NULL, errors[i]);
            built = false;
        }
    return built;
}

/* Walking every block for every request takes minutes on a real program's trace. */
static bool suits_implicit_lists(const struct plan *plan)
{
    list_each (const struct trace, trace, plan->traces)
        if (!trace->has_course_header && (trace->suite || trace->op_count > 50000))
            return false;
    return true;
}

static bool is_wanted(const struct plan *plan, const struct choices *choices,
                      const struct catalog_item *item)
{
    list_each (const struct plugin, plugin, plan->plugins)
        if (plugin->item == item)
            return false;
    if (item->soname)
        return (choices->libc && strcmp(item->name, "glibc") == 0) ||
               (choices->system && replay_find_library(item, choices->bits ? choices->bits : 64));
    if (!choices->all && (choices->allocators->len || item->name != item->family))
        return false;
    if (strcmp(item->family, "implicit") != 0 || suits_implicit_lists(plan))
        return true;
    if (item->name == item->family)
        note("the implicit family is left out: it takes minutes on such traces; name it to run it");
    return false;
}

bool plan_make(struct plan *plan, const struct choices *choices, GError **error)
{
    plan_init(plan, choices);
    list_each (const char, argument, choices->allocators)
        if (!plan_add_plugin(plan, plugin_new(argument, choices->bits, error)))
            return false;
    if (!plan_choose_edition(plan, choices, error) || !plan_load_traces(plan, choices, error))
        return false;
    const GPtrArray *items = catalog();
    list_each (const struct catalog_item, item, items)
        if (is_wanted(plan, choices, item) &&
            !plan_add_plugin(plan, plugin_from_catalog(item, choices->bits, error)))
            return false;
    return plan_build(plan, error);
}
