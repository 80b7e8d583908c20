#include "cause/source.h"
#include "util/files.h"

enum { MAX_SITES = 8000, ACCESSOR_STATEMENTS = 3 };

struct source {
    const struct plugin *plugin;
    GArray *places;
    GHashTable *indexes; /* by site: 1 + its index in `places` */
    GHashTable *natures; /* by a function's name: -1 for an accessor, else 1 */
    GHashTable *files;   /* by path: its lines */
};

static void add_site(struct source *source, GArray *offsets, uint32_t site)
{
    if (!site || offsets->len == MAX_SITES ||
        g_hash_table_contains(source->indexes, GUINT_TO_POINTER(site)))
        return;
    g_array_append_vals(offsets, &(uint64_t){site}, 1);
    g_hash_table_insert(source->indexes, GUINT_TO_POINTER(site), GUINT_TO_POINTER(offsets->len));
}

struct source *source_new(const struct plugin *plugin, const struct observation *seen)
{
    struct source *source = g_new(struct source, 1);
    *source = (struct source){
        .plugin = plugin,
        .indexes = g_hash_table_new(NULL, NULL),
        .natures = g_hash_table_new(NULL, NULL),
        .files = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_strfreev)};
    g_autoptr(GArray) offsets = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (uint32_t next = 0; seen && next < seen->count; next++) {
        const struct access *at = &seen->accesses[next];
        for (int i = 0; i < ACCESS_SITES; i++)
            add_site(source, offsets, at->sites[i]);
        if (at->kind == ACCESS_OVERRUN)
            add_site(source, offsets, (uint32_t)at->address);
    }
    source->places = places_find(plugin, (uint64_t *)offsets->data, offsets->len, false);
    return source;
}

void source_free(struct source *source)
{
    g_array_unref(source->places);
    g_hash_table_unref(source->indexes);
    g_hash_table_unref(source->natures);
    g_hash_table_unref(source->files);
    g_free(source);
}

const struct place *source_place(const struct source *source, uint32_t site)
{
    guint index = GPOINTER_TO_UINT(g_hash_table_lookup(source->indexes, GUINT_TO_POINTER(site)));
    const struct place *place = index && index <= source->places->len
                                    ? &g_array_index(source->places, struct place, index - 1)
                                    : NULL;
    return place && place->line ? place : NULL;
}

/* A submission chooses the paths in its debug information, so only its own folder is read. */
char **source_lines(struct source *source, const struct place *place)
{
    char **lines = g_hash_table_lookup(source->files, place->path);
    if (lines)
        return lines;
    const char *path = source->plugin->trust == TRUST_FULL
                           ? place->path
                           : path_join(path_folder(source->plugin->source), path_base(place->path));
    g_autoptr(GString) text = path_is_file(path) ? file_read(path) : NULL;
    lines = g_strsplit(text ? text->str : "", "\n", -1);
    g_hash_table_insert(source->files, (void *)place->path, lines);
    return lines;
}

static bool matches(const char *pattern, const char *line)
{
    return !g_regex_match_simple("^\\s*(//|/?\\*[ *])", line, G_REGEX_RAW, 0) &&
           g_regex_match_simple(pattern, line, G_REGEX_RAW, 0);
}

static bool is_heading(const char *line, const char *function)
{
    return matches(text_format("^(\\w[^=(]*)?\\b\\Q%s\\E\\s*\\(", function), line);
}

struct place source_search_up(struct source *source, const struct place *from, const char *pattern)
{
    char **lines = source_lines(source, from);
    struct place found = *from;
    found.line = from->line <= g_strv_length(lines) ? from->line : 1;
    while (--found.line && !is_heading(lines[found.line - 1], from->function))
        if (matches(pattern, lines[found.line - 1]))
            return found;
    found.line = 0;
    return found;
}

struct place source_search_down(struct source *source, const struct place *from,
                                const char *pattern)
{
    char **lines = source_lines(source, from);
    struct place found = *from;
    for (guint count = g_strv_length(lines); found.line <= count && *lines[found.line - 1] != '}';
         found.line++)
        if (matches(pattern, lines[found.line - 1]))
            return found;
    found.line = 0;
    return found;
}

bool source_is_accessor(struct source *source, const struct place *place)
{
    void *known = g_hash_table_lookup(source->natures, place->function);
    if (known)
        return GPOINTER_TO_INT(known) < 0;
    char **lines = source_lines(source, place);
    guint count = g_strv_length(lines), first = MIN(place->line, count), statements = 0;
    while (first > 0 && !is_heading(lines[first - 1], place->function))
        first--;
    for (guint i = first ? first - 1 : count; i < count && *lines[i] != '}'; i++) {
        statements += matches("^(?!\\s*\\w*(assert|dbg_|printf|return;))[^/]*;", lines[i]);
        statements += matches("^[^/]*\\b(for|while)\\b", lines[i]) ? ACCESSOR_STATEMENTS + 1 : 0;
        if (i == first - 1 && matches("\\}\\s*$", lines[i]))
            break;
    }
    bool is_small = first && statements <= ACCESSOR_STATEMENTS;
    g_hash_table_insert(source->natures, (void *)place->function,
                        GINT_TO_POINTER(is_small ? -1 : 1));
    return is_small;
}

const struct place *source_outermost(const struct source *source, const struct access *access)
{
    const struct place *place = NULL;
    for (int i = ACCESS_SITES; !place && i-- > 0;)
        place = source_place(source, access->sites[i]);
    return place;
}

const struct place *source_frame(struct source *source, const struct access *access,
                                 unsigned levels)
{
    const struct place *outermost = source_outermost(source, access);
    for (int i = 0; i < ACCESS_SITES; i++) {
        const struct place *place = source_place(source, access->sites[i]);
        if (place && (place == outermost || !source_is_accessor(source, place)) && !levels--)
            return place;
    }
    return NULL;
}
