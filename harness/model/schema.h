/* schema.h - maps structs to and from JSON by one table of fields each. */
#pragma once
#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>

/* Each type has a value that stands for null. A struct owns all but its interned strings. */
enum field_type {
    FIELD_NAME,     /* const char *, interned, one line; NULL */
    FIELD_PATH,     /* the same. In JSON it is relative, and odd bytes are %-escaped */
    FIELD_LINE,     /* char *, one line; NULL */
    FIELD_TEXT,     /* char *, any lines; NULL */
    FIELD_ENUM,     /* an enum, spelled as `words` has it; the value whose word is "" */
    FIELD_BOOL,     /* bool */
    FIELD_INT,      /* int64_t, not negative; -1 */
    FIELD_REAL,     /* double; NAN */
    FIELD_REALS,    /* GArray * of double; NULL */
    FIELD_LINES,    /* GPtrArray * from texts_new; NULL */
    FIELD_PAIRS,    /* the same, of "KEY=VALUE". In JSON it is an object */
    FIELD_STRUCT,   /* an embedded struct */
    FIELD_OPTIONAL, /* a pointer to a struct; NULL */
    FIELD_INLINE,   /* the same, with its keys among its owner's; it is there if the first is */
    FIELD_LIST,     /* GPtrArray * of structs; never null */
};

/* Enough to tell one byte in a terabyte, and few enough that 0.6 is written 0.6. */
enum { SCHEMA_DIGITS = 15 };

struct schema;

struct field {
    const char *key;
    size_t offset;
    enum field_type type;
    bool is_required; /* a file that lacks it, or has null, is refused */
    bool is_whole;    /* a REAL or REALS that is written rounded */
    bool is_exact;    /* a TEXT or LINES whose odd bytes are kept, %-escaped as in a path */
    const struct schema *schema;
    const char *const *words; /* ends with NULL */

    /* For a scoring's fields, which a course sets too. */
    double low, high;   /* what a course file may give; it gives no number unless they differ */
    const char *macros; /* config.h's names for it, each perhaps with "/DIVISOR", between spaces */
};

struct schema {
    size_t bytes;
    const struct field *fields; /* ends with a NULL key */
};

/* FIELD(struct row, ops, INT) or FIELD(struct row, fault, OPTIONAL, .schema = &fault_schema) */
#define FIELD(owner, member, kind, ...)                                                            \
    {                                                                                              \
        .key = #member, .offset = offsetof(owner, member), .type = FIELD_##kind, __VA_ARGS__       \
    }
#define REQUIRED .is_required = true
#define SCHEMA(owner, ...)                                                                         \
    {                                                                                              \
        sizeof(owner), (const struct field[])                                                      \
        {                                                                                          \
            __VA_ARGS__, { 0 }                                                                     \
        }                                                                                          \
    }

/* A struct whose every field is null or empty. */
void *schema_new(const struct schema *schema);
void schema_free(const struct schema *schema, void *object);

/* A deep copy, as it would be read back from its JSON. */
void *schema_copy(const struct schema *schema, const void *object);

/* The JSON text, ending in a newline, with paths relative to `folder`. Free it with g_free. */
char *schema_write(const struct schema *schema, const void *object, const char *folder);

/* The same for a JSON value that was put together by hand. */
char *schema_dump(const json_t *json);

/* Fills an object from schema_new. Unknown keys are ignored; an error names the bad key. */
bool schema_read(const struct schema *schema, const json_t *json, const char *folder, void *object,
                 GError **error);
