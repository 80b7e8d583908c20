#include "supervise/places.h"
#include "util/files.h"
#include "util/list.h"
#include "util/tool.h"
#include <inttypes.h>
#include <string.h>

/* After each offset it prints pairs of lines: the function, then "path:line", with ?? for what is
 * unknown. */
static struct place parse(const char *function, const char *position, unsigned index)
{
    const char *colon = strrchr(position, ':');
    long line = colon ? strtol(colon + 1, NULL, 10) : 0;
    const char *path = text_format("%.*s", colon ? (int)(colon - position) : 0, position);
    return (struct place){text_intern(text_name(function)), text_intern(path),
                          text_intern(text_name(path_base(path))),
                          (unsigned)CLAMP(line, 0, INT_MAX), index};
}

GArray *places_find(const struct plugin *plugin, const uint64_t *offsets, size_t count,
                    bool shows_inlines)
{
    TEXT_SCOPE;
    GArray *places = g_array_new(FALSE, FALSE, sizeof(struct place));
    if (!count || !path_is_file(plugin->library))
        return places;
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    sandbox_wrap(argv, (struct sandbox){SANDBOX_COMPILER, plugin->trust,
                                        .readable = (const char *[]){plugin->library, NULL}});
    list_add(argv, "addr2line", "--addresses", "--functions", "-e", plugin->library,
             shows_inlines ? "--inlines" : NULL);
    for (size_t i = 0; i < count; i++)
        list_add(argv, text_format("%#" PRIx64, offsets[i]));
    g_auto(ToolRun) run = {0};
    if (!tool_run(argv, NULL, &run, NULL) || !run.succeeded)
        return places;
    g_auto(GStrv) lines = g_strsplit(run.out->str, "\n", -1);
    unsigned seen = 0;
    for (char **at = lines; at[0] && at[1] && at[2]; at += 2) {
        if (g_str_has_prefix(*at, "0x") && seen < count) {
            seen++;
            at++;
        }
        struct place place = parse(at[0], at[1], MAX(seen, 1) - 1);
        g_array_append_val(places, place);
    }
    return shows_inlines || places->len == count ? places : g_array_set_size(places, 0);
}

const char *place_text(const struct place *place)
{
    return text_format("%s:%u", place->file, place->line);
}
