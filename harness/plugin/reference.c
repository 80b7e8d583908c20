#include "plugin/reference.h"
#include "plugin/cache.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include "util/machine.h"
#include "util/sandbox.h"
#include "util/tool.h"
#include <math.h>
#include <string.h>

static double kops_in(const char *text)
{
    char *end = NULL;
    double kops = g_ascii_strtod(text, &end);
    return kops >= 1 && kops <= 1e9 && (!*end || g_ascii_isspace(*end)) ? kops : NAN;
}

static const char *cpu_word(void)
{
    g_auto(GStrv) words = g_strsplit(machine_cpu() ? machine_cpu() : "unknown", " ", -1);
    return text_take(g_strjoinv("", words));
}

/* Its lines are "CPU-model-without-spaces:regular:KOPS". */
double reference_from_file(const char *path)
{
    g_autoptr(GString) text = path_is_file(path) ? file_read(path) : NULL;
    const char *key = text_format("\n%s:regular:", cpu_word());
    const char *line = text ? strstr(g_string_prepend_c(text, '\n')->str, key) : NULL;
    return line ? kops_in(line + strlen(key)) : NAN;
}

static double measure(const char *program, const char *home)
{
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    g_auto(ToolRun) run = {0};
    if (!sandbox_require(NULL))
        return NAN;
    note("running the course's %s, confined, to learn its reference throughput on this CPU",
         text_name(path_base(program)));
    sandbox_wrap(argv, (struct sandbox){SANDBOX_DRIVER, TRUST_CONFINED,
                                        (const char *[]){home, NULL}, .folder = home});
    list_add(argv, program);
    return tool_run(argv, home, &run, NULL) && run.succeeded ? kops_in(run.out->str) : NAN;
}

double reference_from_program(const char *program, const char *home)
{
    g_autoptr(GString) bytes = file_read(program);
    const char *cache = cache_folder("references", NULL);
    if (!bytes || !cache)
        return NAN;
    g_string_append(bytes, cpu_word());
    const char *path =
        path_join(cache, text_take(g_compute_checksum_for_data(
                             G_CHECKSUM_SHA256, (const guchar *)bytes->str, bytes->len)));
    g_autoptr(GString) kept = file_read(path);
    double kops = kept ? kops_in(kept->str) : NAN;
    if (isnan(kops) && !isnan(kops = measure(program, home))) {
        const char *text = text_format("%.17g\n", kops);
        cache_keep(path, text, strlen(text), NULL);
    }
    if (!isnan(kops))
        note("the reference is %.0f Kops, as the course's %s measured it here; --reference-kops "
             "sets another",
             kops, text_name(path_base(program)));
    return kops;
}
