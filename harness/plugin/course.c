#include "plugin/course.h"
#include "trace/lines.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include "util/output.h"
#include <math.h>
#include <string.h>

struct reader {
    struct course *course;
    const char *home;
    GHashTable *line_of; /* by key */
};

static bool read_edition(struct reader *reader, const char *value, GError **error)
{
    return (reader->course->edition = edition_find(value, error));
}

static bool read_flags(struct reader *reader, const char *value, GError **error)
{
    char **parsed = NULL;
    if (!g_shell_parse_argv(value, NULL, &parsed, NULL))
        return fail(error, "a quote in the flags is not closed; close it");
    g_auto(GStrv) words = parsed;
    const char *other = NULL;
    reader->course->flags =
        flags_take((const char *const *)words, reader->home, reader->home, &other);
    return !other ||
           fail(error, "%s is not a flag that a course sets; give -D, -U, -I, -O and -m32 alone",
                text_name(other));
}

/* A list's key may be repeated. */
static bool add_names(const char **list, const char *value)
{
    g_auto(GStrv) words = g_regex_split_simple("\"([^\"]*)\"|[\\s,]+", value, G_REGEX_RAW, 0);
    g_autoptr(GPtrArray) names = text_split_lines(*list);
    for (char **word = words; *word; word++)
        list_add(names, **word ? *word : NULL);
    *list = text_intern(text_join(names, "\n"));
    return true;
}

static bool read_traces(struct reader *reader, const char *value, GError **error)
{
    (void)error;
    return add_names(&reader->course->traces, value);
}

static bool read_hidden_traces(struct reader *reader, const char *value, GError **error)
{
    (void)error;
    return add_names(&reader->course->hidden_traces, value);
}

static bool read_trace_folder(struct reader *reader, const char *value, GError **error)
{
    const char *folder =
        text_take(g_canonicalize_filename(value, path_folder(reader->course->path)));
    reader->course->trace_folder = text_intern(folder);
    return path_is_folder(folder) ||
           fail(error, "%s is no folder; check the path", text_name(folder));
}

static const struct key {
    const char *name;
    bool (*read)(struct reader *reader, const char *value, GError **error);
    bool is_list;
} keys[] = {
    {"edition", read_edition, false},
    {"flags", read_flags, false},
    {"traces", read_traces, true},
    {"hidden_traces", read_hidden_traces, true},
    {"trace_folder", read_trace_folder, false},
};

static bool is_settable(const struct field *field) { return field->type != FIELD_NAME; }

static bool read_word(const char *const *words, const char *value, int *choice, GError **error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (*choice = 0; words[*choice]; ++*choice) {
        if (g_ascii_strcasecmp(words[*choice], value) == 0)
            return true;
        list_add(known, *words[*choice] ? words[*choice] : NULL);
    }
    return fail(error, "give one of %s", text_join(known, ", "));
}

static bool read_real(const struct field *field, const char *value, double *number, GError **error)
{
    char *end = NULL;
    *number = g_ascii_strtod(value, &end);
    bool is_read = end != value, is_percent = field->high == 1 && g_str_equal(g_strchug(end), "%");
    *number /= is_percent ? 100 : 1;
    return (is_read && (!*end || is_percent) && *number >= field->low && *number <= field->high) ||
           fail(error, "give a number from %.10g to %.10g", field->low, field->high);
}

static bool read_field(const struct field *field, const char *value, void *member, GError **error)
{
    static const char *const truths[] = {"false", "true", "no", "yes", NULL};
    uint64_t bytes = 0;
    int choice = 0;
    switch (field->type) {
    case FIELD_ENUM:
        return read_word(field->words, value, member, error);
    case FIELD_BOOL:
        if (!read_word(truths, value, &choice, error))
            return false;
        *(bool *)member = choice % 2;
        return true;
    case FIELD_INT:
        if (!text_parse_size(value, &bytes) || (double)bytes < field->low ||
            (double)bytes > field->high)
            return fail(error, "give a size such as 16, 512K or 20M, from %s to %s",
                        text_size((uint64_t)field->low), text_size((uint64_t)field->high));
        *(int64_t *)member = (int64_t)bytes;
        return !g_str_equal(field->key, "alignment") || !(bytes & (bytes - 1)) ||
               fail(error, "give a power of two");
    default:
        return read_real(field, text_copy(value), member, error);
    }
}

static bool refuse_key(const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        list_add(names, keys[i].name);
    for (const struct field *field = scoring_schema.fields; field->key; field++)
        list_add(names, is_settable(field) ? field->key : NULL);
    return fail(error, "there is no key called %s; the nearest are %s", text_name(name),
                text_nearest(names, name));
}

static bool note_key(struct reader *reader, const char *name, uint32_t line, GError **error)
{
    unsigned first = GPOINTER_TO_UINT(g_hash_table_lookup(reader->line_of, name));
    g_hash_table_insert(reader->line_of, (void *)name, GUINT_TO_POINTER(line));
    return !first || fail(error, "%s was given at line %u too; remove one", name, first);
}

static bool read_setting(struct reader *reader, const char *name, const char *value, uint32_t line,
                         GError **error)
{
    for (const struct key *key = keys; key < keys + G_N_ELEMENTS(keys); key++)
        if (g_str_equal(key->name, name))
            return (key->is_list || note_key(reader, key->name, line, error)) &&
                   key->read(reader, value, error);
    for (const struct field *field = scoring_schema.fields; field->key; field++) {
        if (!g_str_equal(field->key, name) || !is_settable(field))
            continue;
        reader->course->given |= UINT64_C(1) << (field - scoring_schema.fields);
        if (!note_key(reader, field->key, line, error))
            return false;
        if (read_field(field, value, (char *)&reader->course->scoring + field->offset, error))
            return true;
        g_prefix_error(error, "%s = %s: ", name, text_name(value));
        return false;
    }
    return refuse_key(name, error);
}

/* A list has its own use for quotes. */
static const char *unquoted(const char *value)
{
    g_auto(GStrv) parts = g_regex_split_simple("^([\"'])([^\"']+)\\1$", value, G_REGEX_RAW, 0);
    return g_strv_length(parts) > 2 ? text_copy(parts[2]) : value;
}

/* Headings such as [course] are allowed, and mean nothing. */
static bool read_line(char *line, uint32_t number, void *context, GError **error)
{
    g_autoptr(GString) plain = g_string_new(line);
    g_string_replace(plain, "\xc2\xa0", " ", 0); /* a no-break space, as pasted from a page */
    g_auto(GStrv) parts = g_regex_split_simple("(^|\\s)[#;]", plain->str, G_REGEX_RAW, 0);
    char *text = parts[0] ? g_strstrip(parts[0]) : plain->str, *equals = strchr(text, '=');
    if (!*text || (*text == '[' && g_str_has_suffix(text, "]")))
        return true;
    if (!equals || equals == text || !*g_strstrip(equals + 1))
        return fail(error, "write a key, an = and a value, or put # before the line");
    const char *name =
        text_take(g_strdelimit(g_strchomp(g_ascii_strdown(text, equals - text)), "- ", '_'));
    bool is_list = g_str_has_suffix(name, "traces");
    return read_setting(context, name, is_list ? equals + 1 : unquoted(equals + 1), number, error);
}

bool course_read(const char *path, const char *home, struct course *course, GError **error)
{
    g_autoptr(GHashTable) line_of = g_hash_table_new(g_str_hash, g_str_equal);
    *course = (struct course){.path = text_intern(path_absolute(path))};
    output_spare(path);
    return lines_read(path, read_line, &(struct reader){course, home, line_of}, error);
}

static bool gives(const struct course *course, size_t offset)
{
    for (const struct field *field = scoring_schema.fields; field->key; field++)
        if (field->offset == offset)
            return course->given >> (field - scoring_schema.fields) & 1;
    return false;
}

void course_apply(const struct course *course, struct scoring *scoring)
{
    if (gives(course, offsetof(struct scoring, kops_max)))
        scoring_fix_range(scoring);
    for (const struct field *field = scoring_schema.fields; field->key; field++) {
        size_t bytes = field->type == FIELD_BOOL   ? sizeof(bool)
                       : field->type == FIELD_ENUM ? sizeof(int)
                                                   : sizeof(double);
        if (gives(course, field->offset))
            memcpy((char *)scoring + field->offset, (const char *)&course->scoring + field->offset,
                   bytes);
    }
}
