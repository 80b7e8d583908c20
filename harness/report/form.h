/* form.h - results are of replays or of a real program, and each kind has its own views. */
#pragma once
#include "model/results.h"

struct form {
    const char *(*heading)(const struct results *results);
    void (*failures)(const struct entry *entry, GString *out); /* nothing if it is valid */
    void (*tables)(const struct results *results, GPtrArray *tables);
    void (*advice)(const struct results *results, GString *out); /* there may be none */
    GPtrArray *(*notes)(const struct results *results);
    void (*csv)(GString *out, const struct results *results);
};

const struct form *form_of(const struct results *results);

/* The heading and everything after it, as the terminal shows them; the tables of single traces only
 * if `verbose`. */
void form_as_text(const struct results *results, bool verbose, GString *out);

/* The failures of every row. */
void form_failures(const struct results *results, GString *out);
