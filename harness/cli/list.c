#include "util/list.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "report/table.h"
#include "supervise/library.h"
#include "trace/collect.h"
#include "util/files.h"
#include <stdio.h>

static const struct argp parser = {.doc = "Show the allocators, suites and scorings found here."};

static void list_allocators(GString *out)
{
    struct table *bundled = table_new("ll", "Bundled allocator", "");
    struct table *system = table_new("lll", "Production allocator", "", "");
    const GPtrArray *items = catalog();
    list_each (const struct catalog_item, item, items) {
        const char *library = item->soname ? library_find(item, 64) : NULL;
        if (item->soname)
            table_add(system, item->name, item->summary,
                      library ? library : text_format("not installed: package %s", item->package));
        else
            table_add(bundled, item->name, item->summary);
    }
    table_as_text(bundled, out);
    table_as_text(system, g_string_append_c(out, '\n'));
}

static void list_suites(GString *out)
{
    struct table *table = table_new("ll", "Suite", "");
    g_autoptr(GPtrArray) suites = collect_suite_names();
    list_each (const char, suite, suites) {
        g_autoptr(GPtrArray) paths = g_ptr_array_new();
        if (collect_suite(suite, paths, NULL))
            table_add(table, suite,
                      text_format("%s in %s", text_counted(paths->len, "trace"),
                                  text_name(path_folder(paths->pdata[0]))));
    }
    table_as_text(table, g_string_append_c(out, '\n'));
}

int command_list(int argc, char **argv, GError **error)
{
    options_parse(&parser, argc, argv, NULL);
    (void)error;
    g_autoptr(GString) out = g_string_new(NULL);
    list_allocators(out);
    list_suites(out);
    struct table *scorings = table_new("ll", "Scoring", "");
    for (const struct edition *edition = editions; edition->stock; edition++)
        table_add(scorings, edition->stock->name, edition->summary);
    table_as_text(scorings, g_string_append_c(out, '\n'));
    printf("%s\nWord sizes: 64%s\n", out->str,
           lab_require_word_size(32, NULL) ? " and 32" : " (32 needs x86-64 and gcc-multilib)");
    return STATUS_OK;
}
