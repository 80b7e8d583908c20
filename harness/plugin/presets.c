#include "plugin/presets.h"
#include "plugin/object.h"
#include "util/list.h"
#include <string.h>

/* Releases differ, and most ignore a setting that they lack. So a row counts only if its `proof`,
 * which is the option's own name where the library holds that, is in the installed file. */
static const struct preset {
    const char *allocator, *settings, *proof;
} presets[] = {
    /* mallopt(3), and "Memory Allocation Tunables" in the glibc manual. Setting either threshold
     * stops both from rising as the program runs. */
    {"glibc", "MALLOC_ARENA_MAX=1", ""},
    {"glibc", "MALLOC_ARENA_MAX=2", ""},
    {"glibc", "MALLOC_TRIM_THRESHOLD_=131072", ""},
    {"glibc", "MALLOC_MMAP_THRESHOLD_=33554432 MALLOC_TRIM_THRESHOLD_=1073741824", ""},
    {"glibc", "GLIBC_TUNABLES=glibc.malloc.hugetlb=1", "GLIBC_2.35"},

    /* jemalloc(3), and its TUNING.md. */
    {"jemalloc", "MALLOC_CONF=narenas:1", "narenas"},
    {"jemalloc", "MALLOC_CONF=dirty_decay_ms:0,muzzy_decay_ms:0", "dirty_decay_ms"},
    {"jemalloc", "MALLOC_CONF=background_thread:true,dirty_decay_ms:1000", "background_thread"},
    {"jemalloc", "MALLOC_CONF=thp:always,metadata_thp:auto", "metadata_thp"},

    /* "Environment Options" in its readme, and mi_option_t. Release 2.1 renamed them. */
    {"mimalloc", "MIMALLOC_PURGE_DELAY=0", "purge_delay"},
    {"mimalloc", "MIMALLOC_PURGE_DELAY=-1", "purge_delay"},
    {"mimalloc", "MIMALLOC_DECOMMIT_DELAY=0", "segment_decommit_delay"},
    {"mimalloc", "MIMALLOC_PAGE_RESET=1", "segment_decommit_delay"},
    {"mimalloc", "MIMALLOC_ALLOW_LARGE_OS_PAGES=1", "allow_large_os_pages"},
    {"mimalloc", "MIMALLOC_LARGE_OS_PAGES=1", "segment_decommit_delay"},

    /* "Modifying Runtime Behavior" in its manual, and tcmalloc.aggressive_memory_decommit. */
    {"tcmalloc", "TCMALLOC_RELEASE_RATE=10", "TCMALLOC_RELEASE_RATE"},
    {"tcmalloc", "TCMALLOC_AGGRESSIVE_DECOMMIT=1", "TCMALLOC_AGGRESSIVE_DECOMMIT"},
    {"tcmalloc", "TCMALLOC_MAX_TOTAL_THREAD_CACHE_BYTES=268435456", "_THREAD_CACHE_BYTES"},
};

GPtrArray *presets_of(const struct plugin *plugin)
{
    GPtrArray *plugins = g_ptr_array_new();
    g_autoptr(Object) library =
        plugin->origin == ORIGIN_SYSTEM ? object_open(plugin->library, NULL) : NULL;
    for (size_t i = 0; library && i < G_N_ELEMENTS(presets); i++) {
        if (strcmp(presets[i].allocator, plugin->item->name) != 0 ||
            !object_mentions(library, presets[i].proof))
            continue;
        g_auto(GStrv) words = g_strsplit(presets[i].settings, " ", -1);
        g_autoptr(GPtrArray) settings = g_ptr_array_new();
        list_add_all(settings, (const void *const *)words);
        list_add(plugins, plugin_from_catalog(plugin->item, settings, plugin->bits, NULL));
    }
    return plugins;
}
