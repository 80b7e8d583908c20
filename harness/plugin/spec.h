/* spec.h - how a user names an allocator: NAME or PATH, then any number of @KEY=VALUE. */
#pragma once
#include <glib.h>
#include <stdbool.h>

struct spec {
    const char *base;    /* interned */
    GPtrArray *settings; /* "KEY=VALUE", each key once, in the order given */
};

/* A path that exists wins, and a split happens only before IDENTIFIER=. Clear it even if it fails.
 */
bool spec_parse(const char *text, struct spec *spec, GError **error);

struct spec spec_of(const char *base);
struct spec spec_copy(const struct spec *spec);
void spec_clear(struct spec *spec);
typedef struct spec Spec;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Spec, spec_clear)

/* Adds "KEY=VALUE", unless the key is set already. Returns whether it did. */
bool spec_add(struct spec *spec, const char *setting);

/* The settings after `base`, which need not be the spec's own. */
const char *spec_spell(const struct spec *spec, const char *base);
