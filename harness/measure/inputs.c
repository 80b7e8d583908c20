#include "measure/inputs.h"
#include "plugin/build.h"
#include "plugin/presets.h"
#include "plugin/reference.h"
#include "supervise/library.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include "util/parallel.h"
#include "util/text.h"
#include <inttypes.h>
#include <math.h>

void inputs_init(struct inputs *inputs)
{
    *inputs =
        (struct inputs){.plugins = g_ptr_array_new_with_free_func((GDestroyNotify)plugin_free),
                        .traces.list = g_ptr_array_new_with_free_func((GDestroyNotify)trace_free),
                        .terms = terms_default()};
}

void inputs_clear(struct inputs *inputs)
{
    g_clear_pointer(&inputs->plugins, g_ptr_array_unref);
    g_clear_pointer(&inputs->traces.list, g_ptr_array_unref);
}

struct plugin *inputs_add(struct inputs *inputs, struct plugin *plugin)
{
    if (!plugin)
        return NULL;
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    list_each (const struct plugin, other, inputs->plugins)
        g_hash_table_add(taken, (void *)other->name);
    plugin->name = text_distinct(taken, plugin->name);
    if (!plugin->item && !plugin->mirror)
        plugin->family = plugin->name;
    list_add(inputs->plugins, plugin);
    return plugin;
}

GPtrArray *inputs_labs(const struct inputs *inputs)
{
    GPtrArray *labs = g_ptr_array_new();
    list_each (const struct plugin, plugin, inputs->plugins)
        if (plugin->lab.folder)
            list_add(labs, &plugin->lab);
    return labs;
}

static const char *scoring_key(const struct edition *edition)
{
    return text_take(schema_write(&scoring_schema, &edition->scoring, "."));
}

/* A folder's own constants hold, if it is of the edition that was named and no other disagrees. */
static bool choose_edition(struct edition *edition, const GPtrArray *labs, const char *named,
                           GError **error)
{
    const struct edition *row = named ? edition_find(named, error) : edition_default();
    if (!row)
        return false;
    *edition = edition_copy(row);
    const struct lab *first = NULL;
    list_each (const struct lab, lab, labs) {
        if (named && lab->edition.stock != row->stock)
            continue;
        if (first && !g_str_equal(scoring_key(&first->edition), scoring_key(&lab->edition)))
            return named ||
                   fail(error,
                        "%s and %s are scored differently, and a run has one scoring; run them "
                        "apart, or choose with --scoring",
                        first->folder, lab->folder);
        first = lab;
    }
    if (first)
        *edition = first->edition;
    if (named)
        edition->scoring.withheld = NULL;
    return true;
}

static bool choose_terms(struct terms *terms, const GPtrArray *labs, const struct choices *choices,
                         GError **error)
{
    struct edition *edition = &terms->edition;
    terms->names_scoring = choices->scoring != NULL;
    terms->heap_limit = choices->heap_limit;
    terms->pool_bytes = choices->pool_bytes;
    terms->timeout = choices->timeout;
    terms->course = choices->course;
    if (!choose_edition(edition, labs, choices->scoring, error))
        return false;
    if (choices->mean != MEAN_UNKNOWN)
        edition->scoring.mean = choices->mean;
    struct scoring *scoring = &edition->scoring;
    if (!isnan(choices->reference_kops) && !(scoring->kops_ratio_max > 0))
        return fail(error, "the scoring %s has a fixed Kops range; leave out --reference-kops",
                    scoring->name);
    if (!isnan(choices->reference_kops))
        scoring_set_reference(scoring, choices->reference_kops);
    return true;
}

/* As the course's driver does, on a CPU that its file of throughputs lacks. */
static void measure_reference(struct scoring *scoring, const GPtrArray *labs)
{
    list_each (const struct lab, lab, labs)
        if (scoring_lacks_reference(scoring) && !scoring->withheld && lab->reference_program &&
            g_str_equal(lab->edition.scoring.name, scoring->name))
            scoring_set_reference(scoring,
                                  reference_from_program(lab->reference_program, lab->folder));
}

static const char *own_traces(const struct inputs *inputs)
{
    list_each (const struct plugin, plugin, inputs->plugins)
        if (plugin->own_traces)
            return plugin->own_traces;
    return NULL;
}

bool inputs_settle(struct inputs *inputs, const GPtrArray *labs, const struct choices *choices,
                   GError **error)
{
    if (!choose_terms(&inputs->terms, labs, choices, error) ||
        !traceset_load(&inputs->traces, labs, own_traces(inputs), &inputs->terms.edition, choices,
                       error))
        return false;
    if (!choices->check_only)
        measure_reference(&inputs->terms.edition.scoring, labs);
    return true;
}

static bool build_one(size_t index, void *context, GError **error)
{
    const struct inputs *inputs = context;
    struct plugin *plugin = inputs->plugins->pdata[index];
    if (plugin->origin != ORIGIN_SYSTEM)
        return plugin_build(plugin, &inputs->terms.edition, error);
    plugin->library = plugin->preload = library_find(plugin->item, plugin->bits);
    return plugin->library || fail(error, "%s is not installed at %d bit; install the package %s",
                                   plugin->item->name, plugin->bits, plugin->item->package);
}

bool inputs_build(struct inputs *inputs, GError **error)
{
    return parallel_try(inputs->plugins->len, build_one, inputs, error);
}

static bool has_name(const struct inputs *inputs, const char *name)
{
    list_each (const struct plugin, plugin, inputs->plugins)
        if (g_str_equal(plugin->name, name))
            return true;
    return false;
}

void inputs_add_presets(struct inputs *inputs)
{
    for (guint i = 0, count = inputs->plugins->len; i < count; i++) {
        const struct plugin *plugin = inputs->plugins->pdata[i];
        g_autoptr(GPtrArray) presets = presets_of(plugin);
        list_each (struct plugin, preset, presets) {
            preset->library = preset->preload = plugin->library;
            if (has_name(inputs, preset->name))
                plugin_free(preset);
            else
                inputs_add(inputs, preset);
        }
    }
}

/* Walking every block for every request takes minutes on a real program's trace. */
static bool suits_implicit_lists(const GPtrArray *traces)
{
    list_each (const struct trace, trace, traces)
        if (!trace->has_course_header && (trace->suite || trace->op_count > 50000))
            return false;
    return true;
}

static bool is_wanted(const struct inputs *inputs, const struct choices *choices,
                      const struct catalog_item *item)
{
    bool is_main = g_str_equal(item->name, item->family);
    list_each (const struct plugin, plugin, inputs->plugins)
        if (plugin->item == item && g_str_equal(plugin->name, item->name))
            return false;
    if (item->soname)
        return (choices->libc && g_str_equal(item->name, "glibc")) ||
               (choices->system && library_find(item, choices->bits ? choices->bits : 64));
    if (!choices->all && (choices->allocators->len || choices->system || !is_main))
        return false;
    if (!g_str_equal(item->family, "implicit") || suits_implicit_lists(inputs->traces.list))
        return true;
    if (is_main)
        note("the implicit family is left out: it takes minutes on such traces; name it to run it");
    return false;
}

static bool has_pool(const struct inputs *inputs)
{
    list_each (const struct plugin, plugin, inputs->plugins)
        if (plugin->interface->basis == BASIS_POOL || !plugin->library)
            return true;
    return false;
}

bool inputs_make(struct inputs *inputs, const struct choices *choices, GError **error)
{
    inputs_init(inputs);
    list_each (const char, text, choices->allocators)
        if (!inputs_add(inputs, plugin_new(text, choices_lab_options(choices), error)))
            return false;
    g_autoptr(GPtrArray) labs = inputs_labs(inputs);
    struct lab alone; /* a course file sets the terms for bundled allocators too */
    if (choices->course && !labs->len) {
        if (!lab_read(path_absolute(path_folder(choices->course)), choices_lab_options(choices),
                      &alone, error))
            return false;
        list_add(labs, &alone);
    }
    if (!inputs_settle(inputs, labs, choices, error))
        return false;
    const GPtrArray *items = catalog();
    list_each (const struct catalog_item, item, items)
        if (is_wanted(inputs, choices, item) &&
            !inputs_add(inputs, plugin_from_catalog(item, NULL, choices->bits, error)))
            return false;
    if (!inputs_build(inputs, error))
        return false;
    if (choices->pool_bytes > 0 && !has_pool(inputs))
        return fail(error,
                    "--pool is for an allocator with mm_init_pool; for a heap, use --heap-limit");
    guint count = inputs->plugins->len;
    if (choices->presets)
        inputs_add_presets(inputs);
    return !choices->presets || inputs->plugins->len > count ||
           fail(error, "--settings is for production allocators; name one, or add --system");
}
