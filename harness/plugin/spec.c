#include "plugin/spec.h"
#include "util/error.h"
#include "util/list.h"
#include "util/text.h"
#include <string.h>

struct spec spec_of(const char *base) { return (struct spec){text_intern(base), texts_new()}; }
void spec_clear(struct spec *spec) { g_clear_pointer(&spec->settings, g_ptr_array_unref); }

struct spec spec_copy(const struct spec *spec)
{
    struct spec copy = spec_of(spec->base);
    list_each (const char, setting, spec->settings)
        texts_add(copy.settings, setting);
    return copy;
}

bool spec_add(struct spec *spec, const char *setting)
{
    list_each (const char, other, spec->settings)
        if (strncmp(other, setting, strcspn(setting, "=") + 1) == 0)
            return false;
    texts_add(spec->settings, setting);
    return true;
}

/* How many of the pieces make the longest path that exists; 1 if none does. */
static guint count_base_pieces(char **pieces)
{
    guint count = 1;
    const char *path = pieces[0];
    for (guint i = 1; pieces[i]; i++) {
        path = text_format("%s@%s", path, pieces[i]);
        count = g_file_test(path, G_FILE_TEST_EXISTS) ? i + 1 : count;
    }
    return count;
}

bool spec_parse(const char *text, struct spec *spec, GError **error)
{
    g_auto(GStrv) pieces =
        g_regex_split_simple("(?<=.)@(?=[A-Za-z_][A-Za-z0-9_]*=)", text, G_REGEX_RAW, 0);
    *spec = spec_of(text);
    if (g_strv_length(pieces) < 2)
        return true;
    size_t length = strlen(text);
    for (char **setting = pieces + count_base_pieces(pieces); *setting; setting++) {
        length -= 1 + strlen(*setting);
        if (!spec_add(spec, *setting))
            return fail(error, "%s sets %.*s twice; give one value", text,
                        (int)strcspn(*setting, "="), *setting);
    }
    spec->base = text_intern(text_format("%.*s", (int)length, text));
    return true;
}

const char *spec_spell(const struct spec *spec, const char *base)
{
    list_each (const char, setting, spec->settings)
        base = text_format("%s@%s", base, setting);
    return base;
}
