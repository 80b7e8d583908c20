/* list.h - typed loops over a GPtrArray. */
#pragma once
#include <glib.h>
#include <stdbool.h>

/* list_each(struct row, row, entry->rows) { ... } declares `row`. The list holds no NULL. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `type` and `item` make a declaration */
#define list_each(type, item, list)                                                                \
    for (__typeof__(type) **item##_at = (type **)(list)->pdata, *item;                             \
         (list)->len && item##_at != (type **)(list)->pdata + (list)->len && (item = *item##_at);  \
         item##_at++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Appends each argument up to the first NULL. */
#define list_add(list, ...) list_add_all(list, (const void *[]){__VA_ARGS__, NULL})

static inline void list_add_all(GPtrArray *list, const void *const *items)
{
    for (; *items; items++)
        g_ptr_array_add(list, (void *)*items);
}

/* A list that owns copies of its strings. */
static inline GPtrArray *texts_new(void) { return g_ptr_array_new_with_free_func(g_free); }
static inline void texts_add(GPtrArray *texts, const char *text)
{
    g_ptr_array_add(texts, g_strdup(text));
}

/* Whether a list of strings has one like `text`. */
static inline bool list_has(const GPtrArray *list, const char *text)
{
    return g_ptr_array_find_with_equal_func((GPtrArray *)list, text, g_str_equal, NULL);
}
