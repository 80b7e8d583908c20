#include "plugin/probe.h"
#include "plugin/cache.h"
#include "plugin/edition.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include <math.h>
#include <string.h>

enum { NAME_BYTES = 512 };

static const char *const texts[] = {"TRACEDIR", "REF_DRIVER", "THROUGHPUT_FILE",
                                    "NEW_THROUGHPUT_FILE"};
static const char *const switches[] = {"ALT_GRADING", "DEFAULT_GIANT_TRACEFILES"};

static const char *macro_of(const char *spelling)
{
    return text_format("%.*s", (int)strcspn(spelling, "/"), spelling);
}

static void add_switch(GString *text, const char *macro)
{
    g_string_append_printf(text, "#ifdef %s\nconst char has_%s = 1;\n#endif\n", macro, macro);
}

static void add_numbers(GString *text, const char *prefix)
{
    for (const struct field *field = scoring_schema.fields; field->key; field++) {
        g_auto(GStrv) spellings = g_strsplit(field->macros ? field->macros : "", " ", -1);
        for (char **spelling = spellings; *spelling; spelling++) {
            const char *macro = macro_of(*spelling);
            g_string_append_printf(text,
                                   "#ifdef %s\nconst double %s_%s = (double)(%s)%s;\n#endif\n",
                                   macro, prefix, macro, macro, *spelling + strlen(macro));
        }
    }
}

static bool has_header(const struct compilation *like, const char *name)
{
    list_each (const char, folder, like->folders)
        if (path_is_file(path_join(folder, name)))
            return true;
    return false;
}

/* A C file with a constant for each setting that the lab has. Some labs leave the standard headers
 * to whoever includes theirs, and some keep a constant in memlib.h or mm.h. */
static const char *probe_source(const struct compilation *like)
{
    GString *text = g_string_new("#include <stddef.h>\n#include <stdint.h>\n#include <stdio.h>\n");
    if (has_header(like, "config.h"))
        g_string_append(text, "#include \"config.h\"\n");
    for (const struct edition *edition = editions; edition->stock; edition++)
        add_switch(text, edition->marker);
    for (size_t i = 0; i < G_N_ELEMENTS(switches); i++)
        add_switch(text, switches[i]);
    add_numbers(text, "number");
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_string_append_printf(text, "#ifdef %s\nconst char text_%s[] = %s;\n#endif\n", texts[i],
                               texts[i], texts[i]);
    g_string_append_printf(
        text,
        "#ifdef DEFAULT_TRACEFILES\nconst char traces_[][%d] = {DEFAULT_TRACEFILES};\n#endif\n",
        NAME_BYTES);
    if (has_header(like, "memlib.h"))
        g_string_append(
            text, "#include <stdbool.h>\n#include \"memlib.h\"\nextern void *mem_sbrk();\n"
                  "const double type_sbrk = _Generic(&mem_sbrk, void *(*)(int): 1, default: 0);\n");
    if (has_header(like, "mm.h"))
        g_string_append(text, "#include <stdbool.h>\n#include \"mm.h\"\n#ifndef PROBE_NO_TYPES\n"
                              "const double type_init = _Generic(&mm_init, _Bool (*)(void): 1, "
                              "default: 0);\n#endif\n");
    add_numbers(text, "late");
    return text_take(g_string_free(text, FALSE));
}

static bool compile_text(struct compilation *job, const char *text, GError **error)
{
    const char *cache = cache_folder("probes", error);
    job->source = cache ? text_format("%s/probe-%x.c", cache, g_str_hash(text)) : NULL;
    return cache && cache_keep(job->source, text, strlen(text), error) && compile(job, error);
}

/* An mm.h under other names has no mm_init to ask about. */
struct object *probe_compile(struct compilation like, GError **error)
{
    const char *text = probe_source(&like);
    if (!compile_text(&like, text, error) ||
        (!like.output &&
         !compile_text(&like, text_format("#define PROBE_NO_TYPES\n%s", text), error)))
        return NULL;
    if (like.output)
        return object_open(like.output, error);
    error_set(error, "the headers in %s do not compile; mend them:\n%s", like.headers,
              like.message);
    return NULL;
}

static const void *constant(const struct object *probe, const char *kind, const char *name,
                            size_t *bytes)
{
    return object_constant(probe, text_format("%s_%s", kind, name), bytes);
}

static double number(const struct object *probe, const char *kind, const char *name)
{
    size_t bytes = 0;
    double value = NAN;
    const void *data = constant(probe, kind, name, &bytes);
    if (data && bytes == sizeof value)
        memcpy(&value, data, sizeof value);
    return value;
}

bool probe_has(const struct object *probe, const char *macro)
{
    return constant(probe, "has", macro, &(size_t){0}) || !isnan(number(probe, "number", macro));
}

double probe_number(const struct object *probe, const char *spelling)
{
    double value = number(probe, "number", macro_of(spelling));
    return isnan(value) ? number(probe, "late", macro_of(spelling)) : value;
}

const char *probe_text(const struct object *probe, const char *macro)
{
    size_t bytes = 0;
    const char *text = constant(probe, "text", macro, &bytes);
    return text ? text_format("%.*s", (int)bytes, text) : NULL;
}

const char *probe_traces(const struct object *probe)
{
    size_t bytes = 0;
    const char *names = constant(probe, "traces", "", &bytes);
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    for (size_t at = 0; names && at < bytes; at += NAME_BYTES)
        list_add(list, text_format("%.*s", NAME_BYTES, names + at));
    return text_join(list, "\n");
}

void probe_prototypes(const struct object *probe, bool *init_returns_bool, bool *sbrk_takes_int)
{
    double init = number(probe, "type", "init"), sbrk = number(probe, "type", "sbrk");
    *init_returns_bool = isnan(init) ? *init_returns_bool : init == 1;
    *sbrk_takes_int = isnan(sbrk) ? *sbrk_takes_int : sbrk == 1;
}
