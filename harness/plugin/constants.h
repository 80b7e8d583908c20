/* constants.h - finds and sets the constants in a C file's text: a plain #define, a const with an
 * initializer, or a member of an enum. */
#pragma once
#include <glib.h>
#include <stdbool.h>

/* The same text with comments and quoted text as spaces. The others take this as `code`. */
char *constants_code_of(const GString *text);

/* Appends the names of those that it defines, as lent strings. */
void constants_list(const char *code, GPtrArray *names);

struct mentions {
    unsigned definitions, uses;
    unsigned tests; /* uses in an #if or its kin */
};

/* Adds this file's to `mentions`. */
void constants_count(const char *code, const char *name, struct mentions *mentions);

/* Gives each definition of `name` the value. Every line keeps its number. */
void constants_set(GString *text, const char *name, const char *value);
