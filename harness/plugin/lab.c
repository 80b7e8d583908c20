#include "plugin/lab.h"
#include "plugin/cache.h"
#include "plugin/compile.h"
#include "plugin/object.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include "util/machine.h"
#include <math.h>
#include <string.h>

enum { NAME_BYTES = 512 };

#define REAL(macro, member, divisor)                                                               \
    {                                                                                              \
        macro, offsetof(struct edition, member), divisor                                           \
    }
#define WHOLE(macro, member)                                                                       \
    {                                                                                              \
        macro, offsetof(struct edition, member), 0                                                 \
    }
static const struct constant {
    const char *macro;
    size_t offset;
    double divisor; /* 0 for an int64_t */
} constants[] = {
    REAL("UTIL_WEIGHT", scoring.util_weight, 1), REAL("MIN_SPACE", scoring.util_min, 1),
    REAL("MAX_SPACE", scoring.util_max, 1),      REAL("AVG_LIBC_THRUPUT", scoring.kops_max, 1000),
    REAL("MIN_SPEED", scoring.kops_min, 1000),   REAL("MAX_SPEED", scoring.kops_max, 1000),
    REAL("MIN_SPEED_RATIO", ratio_min, 1),       REAL("MAX_SPEED_RATIO", ratio_max, 1),
    WHOLE("ALIGNMENT", scoring.alignment),       WHOLE("MAX_HEAP", scoring.heap_limit),
    WHOLE("MAX_DENSE_HEAP", scoring.heap_limit), WHOLE("MAX_HEAP_SIZE", scoring.heap_limit),
};

/* A C file whose constants are the folder's settings. Each is there only if the folder sets it. */
static const char *probe_text(void)
{
    GString *text = g_string_new("#include <stddef.h>\n#include \"config.h\"\n");
    for (const struct edition *edition = editions; edition->stock; edition++)
        g_string_append_printf(text, "#ifdef %s\nconst double probe_%s = 1;\n#endif\n",
                               edition->marker, edition->stock->name);
    for (size_t i = 0; i < G_N_ELEMENTS(constants); i++)
        g_string_append_printf(text, "#ifdef %s\nconst double probe_%s = %s;\n#endif\n",
                               constants[i].macro, constants[i].macro, constants[i].macro);
    g_string_append_printf(
        text,
        "#ifdef TRACEDIR\nconst char probe_folder[] = TRACEDIR;\n#endif\n"
        "#ifdef DEFAULT_TRACEFILES\nconst char probe_traces[][%d] = {DEFAULT_TRACEFILES};\n"
        "#include \"memlib.h\"\n#include \"mm.h\"\n"
        "const double probe_bool = _Generic(&mm_init, _Bool (*)(void): 1, default: 0);\n"
        "const double probe_int = _Generic(&mem_sbrk, void *(*)(int): 1, default: 0);\n#endif\n",
        NAME_BYTES);
    return text_take(g_string_free(text, FALSE));
}

static struct object *compile_probe(const char *folder, int bits, GError **error)
{
    const char *cache = cache_folder("probes", error), *text = probe_text();
    if (!cache)
        return NULL;
    struct compilation job = {.source = text_format("%s/probe-%x.c", cache, g_str_hash(text)),
                              .headers = folder,
                              .bits = bits};
    if (!cache_keep(job.source, text, strlen(text), error) || !compile(&job, error))
        return NULL;
    if (job.output)
        return object_open(job.output, error);
    error_set(error, "the headers in %s do not compile; mend them:\n%s", folder, job.message);
    return NULL;
}

static double probed(const struct object *probe, const char *name)
{
    size_t bytes = 0;
    double value = NAN;
    const void *data = object_constant(probe, text_format("probe_%s", name), &bytes);
    if (data && bytes == sizeof value)
        memcpy(&value, data, sizeof value);
    return value;
}

static void read_constants(const struct object *probe, struct edition *edition)
{
    for (size_t i = 0; i < G_N_ELEMENTS(constants); i++) {
        double value = probed(probe, constants[i].macro);
        void *member = (char *)edition + constants[i].offset;
        if (isnan(value))
            continue;
        if (constants[i].divisor != 0)
            *(double *)member = value / constants[i].divisor;
        else
            *(int64_t *)member = (int64_t)CLAMP(value, 0, 0x1p62);
    }
    /* Some terms of the editions that take a reference have a fixed range instead. */
    if (!isnan(probed(probe, "MAX_SPEED")) && isnan(probed(probe, "MAX_SPEED_RATIO")))
        edition->ratio_min = edition->ratio_max = 0;
}

static void read_trace_list(const struct object *probe, struct lab *lab)
{
    size_t bytes = 0;
    const char *folder = object_constant(probe, "probe_folder", &bytes);
    lab->trace_folder = text_intern(folder ? folder : "./");
    const char *names = object_constant(probe, "probe_traces", &bytes);
    const char *list = "";
    for (size_t at = 0; names && at < bytes; at += NAME_BYTES)
        list = text_format("%s%s%.*s", list, at ? "\n" : "", NAME_BYTES, names + at);
    lab->traces = text_intern(list);
}

static const char *read_small_file(const char *folder, const char *name)
{
    const char *path = path_join(folder, name);
    g_autoptr(GString) text = path_is_file(path) ? file_read(path) : NULL;
    return text ? text_copy(text->str) : "";
}

/* throughputs.txt has lines such as "CPU-model-without-spaces:regular:KOPS". */
static void read_reference(struct lab *lab)
{
    const char *cpu = machine_cpu();
    g_auto(GStrv) words = g_strsplit(cpu ? cpu : "unknown", " ", -1);
    const char *key = text_format("\n%s:regular:", text_take(g_strjoinv("", words)));
    const char *line =
        strstr(text_format("\n%s", read_small_file(lab->folder, "throughputs.txt")), key);
    double kops = line ? g_ascii_strtod(line + strlen(key), NULL) : 0;
    if (lab->edition.ratio_max > 0)
        edition_set_reference(&lab->edition, kops > 0 ? kops : NAN);
}

static int makefile_bits(const char *folder)
{
    static const char *const names[] = {"GNUmakefile", "makefile", "Makefile"};
    const char *text = "";
    for (size_t i = 0; i < G_N_ELEMENTS(names) && !*text; i++)
        text = read_small_file(folder, names[i]);
    return g_regex_match_simple("^[^#\\n]*(?<![\\w-])-m32\\b", text,
                                G_REGEX_MULTILINE | G_REGEX_RAW, 0)
               ? 32
               : 64;
}

bool lab_require_word_size(int bits, GError **error)
{
    return path_is_file(path_in_lib(text_format("worker%d", bits))) ||
           fail(error,
                "there is no %d-bit worker here; on x86-64, install the package gcc-multilib "
                "and build bench again, or pass --bits 64",
                bits);
}

static bool check_constants(const struct lab *lab, GError **error)
{
    const struct scoring *scoring = &lab->edition.scoring;
    int64_t alignment = scoring->alignment;
    if (alignment < 1 || alignment > 4096 || alignment & (alignment - 1))
        return fail(error, "%s/config.h: make ALIGNMENT a power of two up to 4096", lab->folder);
    if (scoring->util_weight < 0 || scoring->util_weight > 1 || scoring->heap_limit < 1 ||
        scoring->util_min >= scoring->util_max || scoring->kops_min >= scoring->kops_max)
        return fail(error, "%s/config.h: a weight, range or heap size is impossible; correct it",
                    lab->folder);
    return true;
}

bool lab_read(const char *folder, int bits, struct lab *lab, GError **error)
{
    *lab = (struct lab){0};
    folder = path_absolute(folder);
    if (!path_is_file(path_join(folder, "config.h")))
        return true;
    g_autoptr(GPtrArray) files = folder_list(folder, error);
    if (!files)
        return false;
    list_each (const char, name, files)
        if (g_str_has_suffix(name, ".h") && !edition_is_supported(name, error))
            return false;
    bits = bits ? bits : makefile_bits(folder);
    g_autoptr(Object) probe =
        lab_require_word_size(bits, error) ? compile_probe(folder, bits, error) : NULL;
    if (!probe)
        return false;
    const struct edition *edition = editions;
    while (edition->stock && isnan(probed(probe, edition->stock->name)))
        edition++;
    if (!edition->stock)
        return true;
    *lab =
        (struct lab){.folder = text_intern(folder), .bits = bits, .edition = edition_copy(edition)};
    read_constants(probe, &lab->edition);
    /* Where the folder lacks a header the probe saw ours, and the edition's own row is right. */
    if (path_is_file(path_join(folder, "mm.h")))
        lab->edition.init_returns_bool = probed(probe, "bool") == 1;
    if (path_is_file(path_join(folder, "memlib.h")))
        lab->edition.sbrk_takes_int = probed(probe, "int") == 1;
    read_trace_list(probe, lab);
    read_reference(lab);
    return check_constants(lab, error);
}
