#include "plugin/catalog.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include <gnu/lib-names.h>
#include <string.h>

static const struct catalog_item production[] = {
    {.name = "glibc",
     .family = "glibc",
     .summary = "the C library's own malloc",
     .soname = LIBC_SO,
     .package = "libc6",
     .variables = "^(MALLOC_(ARENA_(MAX|TEST)|(CHECK|MMAP_MAX|MMAP_THRESHOLD|PERTURB|TOP_PAD|TRIM_"
                  "THRESHOLD)_)|GLIBC_TUNABLES)="},
    {.name = "jemalloc",
     .family = "jemalloc",
     .summary = "size classes in arenas",
     .soname = "libjemalloc.so.2",
     .package = "libjemalloc2",
     .variables = "^MALLOC_CONF="},
    {.name = "mimalloc",
     .family = "mimalloc",
     .summary = "free lists sharded by page",
     .soname = "libmimalloc.so.2 libmimalloc.so.3",
     .package = "libmimalloc2.0",
     .variables = "^(?i)MIMALLOC_\\w+="},
    {.name = "tcmalloc",
     .family = "tcmalloc",
     .summary = "thread caches over spans",
     .soname = "libtcmalloc_minimal.so.4",
     .package = "libtcmalloc-minimal4",
     .variables = "^TCMALLOC_\\w+="},
};

/* The build writes a line for each bundled allocator: name, summary, recipe, source and flags. */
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
        if (g_strv_length(cells) != 5)
            continue;
        struct catalog_item item = {
            .name = text_intern(cells[0]),
            .family = text_intern(text_take(g_strndup(*cells, strcspn(*cells, "-")))),
            .summary = text_intern(cells[1]),
            .build = text_intern(cells[2]),
            .source = text_intern(path_absolute(path_in_share(path_join("allocators", cells[3])))),
            .flags = text_intern(g_strdelimit(cells[4], " ", '\n'))};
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
