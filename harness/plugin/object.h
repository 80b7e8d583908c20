/* object.h - reads facts from an ELF file without loading it. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct object;

struct object *object_open(const char *path, GError **error);
void object_close(struct object *object);
typedef struct object Object;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Object, object_close)

int object_bits(const struct object *object);

/* The names that a shared object exports, or that it imports. */
GPtrArray *object_dynamic_names(const struct object *object, bool exported);

/* The libraries that it is linked to. */
GPtrArray *object_needed(const struct object *object);

/* Whether it defines a symbol of this name, exported or not. */
bool object_defines(const struct object *object, const char *name);

/* Whether the text is anywhere in the file. */
bool object_mentions(const struct object *object, const char *text);

/* Writable static data, without `team` and the start-up files'. -1 if the file is stripped. */
int64_t object_static_bytes(const struct object *object);

/* The contents of a constant in an object file (.o), valid while it is open; or NULL. */
const void *object_constant(const struct object *object, const char *name, size_t *bytes);

enum return_type { RETURNS_UNKNOWN, RETURNS_VOID, RETURNS_BOOL, RETURNS_INT };

/* From the debug information. Unknown too if the function has parameters other than one int. */
enum return_type object_return_type(const struct object *object, const char *function);

/* The compiler and its flags, as the debug information has them; or NULL. It is lent. */
const char *object_producer(const struct object *object);
