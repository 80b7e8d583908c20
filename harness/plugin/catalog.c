#include "plugin/catalog.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include <gnu/lib-names.h>
#include <string.h>

static const struct catalog_item production[] = {
    {"glibc", "glibc", "the C library's own malloc", NULL, LIBC_SO, "libc6",
     "^(MALLOC_(?!CONF=)|GLIBC_TUNABLES=)"},
    {"jemalloc", "jemalloc", "size classes in arenas", NULL, "libjemalloc.so.2", "libjemalloc2",
     "^MALLOC_CONF="},
    {"mimalloc", "mimalloc", "free lists sharded by page", NULL,
     "libmimalloc.so.2 libmimalloc.so.3", "libmimalloc2.0", "^(?i)MIMALLOC_"},
    {"tcmalloc", "tcmalloc", "thread caches over spans", NULL, "libtcmalloc_minimal.so.4",
     "libtcmalloc-minimal4", "^TCMALLOC_"},
};

/* The build writes a line for each bundled allocator: name, summary and recipe. */
static void *read_catalog(void *unused)
{
    (void)unused;
    const char *path = path_in_lib("allocators/catalog.tsv");
    g_autoptr(GString) text = file_read(path);
    if (!text)
        fatal(path,
              "it is missing, so this copy of bench is incomplete; build or install it again");
    GPtrArray *items = g_ptr_array_new();
    g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) cells = g_strsplit(*line, "\t", -1);
        if (g_strv_length(cells) != 3)
            continue;
        struct catalog_item item = {.name = g_intern_string(cells[0]),
                                    .family = text_take(g_strndup(*cells, strcspn(*cells, "-"))),
                                    .summary = g_intern_string(cells[1]),
                                    .build = g_intern_string(cells[2])};
        list_add(items, g_memdup2(&item, sizeof item));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(production); i++)
        list_add(items, &production[i]);
    return items;
}

const GPtrArray *catalog(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, read_catalog, NULL);
}

const struct catalog_item *catalog_find(const char *name)
{
    const GPtrArray *items = catalog();
    list_each (const struct catalog_item, item, items)
        if (strcmp(item->name, name) == 0)
            return item;
    return NULL;
}
