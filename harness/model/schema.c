#include "model/schema.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include <math.h>
#include <stdint.h>

union value {
    const char *text;
    char *owned;
    int64_t whole;
    double real;
    GArray *reals;
    GPtrArray *list;
    void *optional;
};

static union value *value_of(const void *object, const struct field *field)
{
    return (union value *)((char *)object + field->offset);
}

/* A bool need not be aligned as the union is, so it is reached apart. */
static bool *flag_of(const void *object, const struct field *field)
{
    return (bool *)((char *)object + field->offset);
}

static int *choice_of(const void *object, const struct field *field)
{
    return (int *)((char *)object + field->offset);
}

static void make_null(const struct schema *schema, void *object)
{
    for (const struct field *field = schema->fields; field->key; field++) {
        if (field->type == FIELD_INT)
            value_of(object, field)->whole = -1;
        else if (field->type == FIELD_REAL)
            value_of(object, field)->real = NAN;
        else if (field->type == FIELD_LIST)
            value_of(object, field)->list = g_ptr_array_new();
        else if (field->type == FIELD_STRUCT)
            make_null(field->schema, value_of(object, field));
    }
}

void *schema_new(const struct schema *schema)
{
    void *object = g_malloc0(schema->bytes);
    make_null(schema, object);
    return object;
}

static void clear(const struct schema *schema, void *object)
{
    for (const struct field *field = schema->fields; field->key; field++) {
        union value *value = value_of(object, field);
        if (field->type == FIELD_LIST)
            list_each (void, item, value->list)
                schema_free(field->schema, item);
        if (field->type == FIELD_LIST || field->type == FIELD_LINES || field->type == FIELD_PAIRS)
            g_clear_pointer(&value->list, g_ptr_array_unref);
        else if (field->type == FIELD_LINE || field->type == FIELD_TEXT)
            g_free(value->owned);
        else if (field->type == FIELD_REALS)
            g_clear_pointer(&value->reals, g_array_unref);
        else if (field->type == FIELD_STRUCT)
            clear(field->schema, value);
        else if (field->type == FIELD_OPTIONAL || field->type == FIELD_INLINE)
            schema_free(field->schema, value->optional);
    }
}

void schema_free(const struct schema *schema, void *object)
{
    if (object)
        clear(schema, object);
    g_free(object);
}

static json_t *real_to_json(const struct field *field, double real)
{
    if (!isfinite(real))
        return NULL;
    return field->is_whole && fabs(real) < 1e18 ? json_integer(llround(real)) : json_real(real);
}

static json_t *or_null(json_t *json) { return json ? json : json_null(); }
static json_t *object_to_json(const struct schema *schema, const void *object, const char *folder);

static json_t *bytes_to_json(const char *bytes)
{
    static const char plain[] = " !\"#$&'()*+,/:;<=>?@[\\]^`{|}";
    return json_string(text_take(g_uri_escape_string(bytes, plain, TRUE)));
}

static json_t *item_to_json(const struct field *field, const void *item, const char *folder)
{
    if (field->type == FIELD_LIST)
        return object_to_json(field->schema, item, folder);
    return field->is_exact ? bytes_to_json(item) : json_string(text_name(item));
}

static json_t *array_to_json(const struct field *field, const union value *value,
                             const char *folder)
{
    json_t *array = json_array();
    if (field->type == FIELD_REALS)
        for (guint i = 0; i < value->reals->len; i++)
            json_array_append_new(
                array, or_null(real_to_json(field, g_array_index(value->reals, double, i))));
    else
        list_each (void, item, value->list)
            json_array_append_new(array, item_to_json(field, item, folder));
    return array;
}

static json_t *pairs_to_json(const GPtrArray *pairs)
{
    json_t *object = json_object();
    list_each (const char, pair, pairs) {
        g_auto(GStrv) halves = g_strsplit(text_name(pair), "=", 2);
        json_object_set_new(object, halves[0], json_string(halves[1]));
    }
    return object;
}

static json_t *field_to_json(const struct field *field, const void *object, const char *folder)
{
    const union value *value = value_of(object, field);
    switch (field->type) {
    case FIELD_ENUM: {
        const char *word = field->words[*choice_of(object, field)];
        return *word ? json_string(word) : NULL;
    }
    case FIELD_NAME:
    case FIELD_LINE:
    case FIELD_TEXT:
        if (!value->text)
            return NULL;
        return field->is_exact ? bytes_to_json(value->text) : json_string(text_lines(value->text));
    case FIELD_PATH:
        return value->text ? bytes_to_json(path_relative(value->text, folder)) : NULL;
    case FIELD_BOOL:
        return json_boolean(*flag_of(object, field));
    case FIELD_INT:
        return value->whole >= 0 ? json_integer(value->whole) : NULL;
    case FIELD_REAL:
        return real_to_json(field, value->real);
    case FIELD_PAIRS:
        return value->list ? pairs_to_json(value->list) : NULL;
    case FIELD_STRUCT:
        return object_to_json(field->schema, value, folder);
    case FIELD_OPTIONAL:
    case FIELD_INLINE:
        return value->optional ? object_to_json(field->schema, value->optional, folder) : NULL;
    default:
        return value->list ? array_to_json(field, value, folder) : NULL;
    }
}

static json_t *object_to_json(const struct schema *schema, const void *object, const char *folder)
{
    json_t *json = json_object();
    for (const struct field *field = schema->fields; field->key; field++) {
        json_t *value = field_to_json(field, object, folder);
        if (field->type == FIELD_INLINE)
            json_object_update_new(json, value);
        else
            json_object_set_new(json, field->key, or_null(value));
    }
    return json;
}

char *schema_dump(const json_t *json)
{
    g_autofree char *text = json_dumps(json, JSON_INDENT(1) | JSON_REAL_PRECISION(SCHEMA_DIGITS));
    return g_strconcat(text, "\n", NULL);
}

char *schema_write(const struct schema *schema, const void *object, const char *folder)
{
    TEXT_SCOPE;
    json_auto_t *json = object_to_json(schema, object, folder);
    return schema_dump(json);
}

static bool expect(bool holds, const char *what, GError **error)
{
    return holds || fail(error, ": expected %s", what);
}

/* One that was typed by hand may have a % that escapes nothing. */
static char *read_bytes(const char *text)
{
    char *bytes = g_uri_unescape_string(text, NULL);
    return bytes ? bytes : g_strdup(text);
}

static bool read_item(const struct field *field, const json_t *json, const char *folder,
                      union value *value, GError **error)
{
    if (field->type == FIELD_REALS) {
        double real = json_number_value(json);
        g_array_append_val(value->reals, real);
        return expect(json_is_number(json), "a number", error);
    }
    if (field->type == FIELD_LINES) {
        const char *text = json_string_value(json);
        if (text)
            texts_add(value->list, field->is_exact ? text_take(read_bytes(text)) : text_name(text));
        return expect(json_is_string(json), "a string", error);
    }
    void *item = schema_new(field->schema);
    g_ptr_array_add(value->list, item);
    return schema_read(field->schema, json, folder, item, error);
}

static bool read_array(const struct field *field, const json_t *json, const char *folder,
                       union value *value, GError **error)
{
    if (field->type == FIELD_REALS)
        value->reals = g_array_new(FALSE, FALSE, sizeof(double));
    else if (field->type == FIELD_LINES)
        value->list = texts_new();
    for (size_t i = 0; i < json_array_size(json); i++)
        if (!read_item(field, json_array_get(json, i), folder, value, error)) {
            g_prefix_error(error, "[%zu]", i);
            return false;
        }
    return expect(json_is_array(json), "an array", error);
}

static bool read_pairs(const json_t *json, union value *value, GError **error)
{
    const char *key = NULL;
    const json_t *item = NULL;
    value->list = texts_new();
    json_object_foreach((json_t *)json, key, item)
    {
        if (!expect(json_is_string(item) && *key && !strchr(key, '='), "names, each with a string",
                    error))
            return false;
        texts_add(value->list, text_name(text_format("%s=%s", key, json_string_value(item))));
    }
    return expect(json_is_object(json), "an object", error);
}

static void read_text(const struct field *field, const char *text, const char *folder,
                      union value *value)
{
    enum field_type type = field->type;
    g_autofree char *path = type == FIELD_PATH ? g_uri_unescape_string(text, NULL) : NULL;
    if (path)
        value->text = text_intern(text_take(g_canonicalize_filename(path, path_absolute(folder))));
    else if (type == FIELD_NAME)
        value->text = text_intern(text_name(text));
    else if (field->is_exact)
        value->owned = read_bytes(text);
    else if (type != FIELD_PATH)
        value->owned = g_strdup(type == FIELD_LINE ? text_name(text) : text_lines(text));
}

static bool read_choice(const struct field *field, const json_t *json, int *choice, GError **error)
{
    const char *word = json_string_value(json), *choices = "";
    for (*choice = 0; field->words[*choice]; ++*choice) {
        const char *known = field->words[*choice];
        if (*known && g_strcmp0(word, known) == 0)
            return true;
        choices = text_format("%s%s%s", choices, *choices ? ", " : "", known);
    }
    *choice = 0;
    return fail(error, ": expected one of %s", choices);
}

static bool read_field(const struct field *field, const json_t *json, const char *folder,
                       void *object, GError **error)
{
    union value *value = value_of(object, field);
    if (!json || json_is_null(json))
        return !field->is_required || fail(error, ": it is missing");
    switch (field->type) {
    case FIELD_ENUM:
        return read_choice(field, json, choice_of(object, field), error);
    case FIELD_NAME:
    case FIELD_LINE:
    case FIELD_TEXT:
    case FIELD_PATH:
        if (json_is_string(json))
            read_text(field, json_string_value(json), folder, value);
        return expect(value->text, field->type == FIELD_PATH ? "a path" : "a string", error);
    case FIELD_BOOL:
        *flag_of(object, field) = json_is_true(json);
        return expect(json_is_boolean(json), "true or false", error);
    case FIELD_INT:
        value->whole = json_integer_value(json);
        return expect(json_is_integer(json) && value->whole >= 0, "a whole number", error);
    case FIELD_REAL:
        value->real = json_number_value(json);
        return expect(json_is_number(json), "a number", error);
    case FIELD_PAIRS:
        return read_pairs(json, value, error);
    case FIELD_STRUCT:
        return schema_read(field->schema, json, folder, value, error);
    case FIELD_OPTIONAL:
    case FIELD_INLINE:
        value->optional = schema_new(field->schema);
        return schema_read(field->schema, json, folder, value->optional, error);
    default:
        return read_array(field, json, folder, value, error);
    }
}

bool schema_read(const struct schema *schema, const json_t *json, const char *folder, void *object,
                 GError **error)
{
    if (!expect(json_is_object(json), "an object", error))
        return false;
    for (const struct field *field = schema->fields; field->key; field++)
        if (field->type == FIELD_INLINE) {
            if (json_object_get(json, field->schema->fields->key) &&
                !read_field(field, json, folder, object, error))
                return false;
        } else if (!read_field(field, json_object_get(json, field->key), folder, object, error)) {
            g_prefix_error(error, ".%s", field->key);
            return false;
        }
    return true;
}

void *schema_copy(const struct schema *schema, const void *object)
{
    g_autofree char *text = schema_write(schema, object, "/");
    json_auto_t *json = json_loads(text, 0, NULL);
    void *copy = schema_new(schema);
    schema_read(schema, json, "/", copy, NULL);
    return copy;
}
