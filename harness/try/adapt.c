#include "try/adapt.h"
#include "plugin/build.h"
#include "plugin/object.h"
#include "supervise/replay.h"
#include "trace/generate.h"
#include "util/error.h"
#include "util/list.h"
#include "util/text.h"

static bool exports(const struct plugin *plugin, const char *function)
{
    g_autoptr(Object) library = plugin->library ? object_open(plugin->library, NULL) : NULL;
    return library && object_defines(library, function);
}

/* NULL if it passes a short replay. */
static struct fault *find_fault(const struct plugin *plugin, int64_t alignment)
{
    const char *settings[] = {"count=3000", "live=200",
                              exports(plugin, "mm_realloc") ? NULL : "realloc=0", NULL};
    g_autoptr(Trace) trace = trace_generate("churn", settings, 1, NULL);
    trace->name = "a short trace";
    struct terms terms = terms_default();
    terms.edition.scoring.alignment = alignment;
    struct check_options options = check_options_of(&terms);
    g_auto(Replay) replay = replay_check(subject_of(plugin, trace, &terms), &options);
    return g_steal_pointer(&replay.fault);
}

/* It gets much further at 32 bit, whatever other bugs it has. */
static bool needs_32_bits(const struct plugin *plugin, const struct fault *at_64)
{
    g_autoptr(Plugin) narrow = plugin_copy(plugin);
    narrow->bits = 32;
    g_clear_pointer(&narrow->build_error, g_free);
    if (!lab_require_word_size(32, NULL) || !plugin_build(narrow, edition_default(), NULL))
        return false;
    g_autoptr(Fault) fault = find_fault(narrow, LAB_ALIGNMENT);
    return !fault || fault->op > 4 * (at_64->op + 1) ||
           (fault_is_everywhere(at_64) && !fault_is_everywhere(fault));
}

static enum adapter choose_adapter(const struct plugin *plugin)
{
    if (!exports(plugin, "mm_usable_size") || !plugin->has_memalign)
        return ADAPTER_HEADED;
    g_autoptr(Fault) fault = find_fault(plugin, PROGRAM_ALIGNMENT);
    return fault ? ADAPTER_HEADED : ADAPTER_PLAIN;
}

const char *adapt(const struct plugin *plugin, struct usage *usage, GError **error)
{
    if (plugin->origin == ORIGIN_LIBRARY) {
        error_set(error,
                  "%s has the lab's interface, and the adapter needs its source; name the mm.c",
                  plugin->spec.base);
        return NULL;
    }
    g_autoptr(Fault) fault = find_fault(plugin, LAB_ALIGNMENT);
    if (fault && needs_32_bits(plugin, fault)) {
        error_set(
            error,
            "%s works only at 32 bit, and cannot serve a 64-bit program; `bench %s --bits 64` "
            "shows where it fails",
            plugin->name, text_shell_word(plugin->spec.base));
        return NULL;
    }
    if (fault) {
        usage->failure = g_strdup_printf("it has a fault in a short replay: %s", fault_name(fault));
        usage->output = g_strdup(fault->message);
        return NULL;
    }
    enum adapter adapter = choose_adapter(plugin);
    g_autoptr(GPtrArray) help = g_ptr_array_new();
    bool is_plain = adapter == ADAPTER_PLAIN;
    list_add(help, "real memory", "a lock");
    list_add(help, exports(plugin, "mm_realloc") ? NULL : "realloc");
    list_add(help, is_plain && plugin->has_calloc ? NULL : "calloc");
    list_add(help,
             is_plain ? NULL : "memalign, and 16 bytes on every block for its alignment and size");
    usage->adapter = g_strdup(text_join(help, ", "));
    return plugin_adapt(plugin, adapter, error);
}
