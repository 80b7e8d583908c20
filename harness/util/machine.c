#include "util/machine.h"
#include "util/files.h"
#include "util/text.h"

/* The value on the first line of the form "label : value", or NULL. */
static const char *find_field(const GString *text, const char *label)
{
    g_auto(GStrv) parts =
        g_regex_split_simple(text_format("^%s\\h*:\\h*(\\S.*?)\\h*$", label), text ? text->str : "",
                             G_REGEX_MULTILINE | G_REGEX_RAW, 0);
    return g_strv_length(parts) > 1 ? text_name(parts[1]) : NULL;
}

static void *find_cpu(void *unused)
{
    (void)unused;
    /* As x86, LoongArch, POWER and RISC-V label it. */
    static const char *const labels[] = {"model name", "Model Name", "cpu", "uarch"};
    g_autoptr(GString) info = file_read("/proc/cpuinfo");
    /* Arm's "model name", if there is one, is that of the instruction set. */
    const char *maker = find_field(info, "CPU implementer"), *part = find_field(info, "CPU part");
    if (maker && part)
        return (void *)text_intern(text_format("Arm implementer %s part %s", maker, part));
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++)
        if (find_field(info, labels[i]))
            return (void *)text_intern(find_field(info, labels[i]));
    return NULL;
}

const char *machine_cpu(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, find_cpu, NULL);
}

uint64_t machine_available_bytes(void)
{
    g_autoptr(GString) info = file_read("/proc/meminfo");
    const char *kib = find_field(info, "MemAvailable");
    uint64_t bytes = kib ? 1024 * g_ascii_strtoull(kib, NULL, 10) : UINT64_MAX;
    /* A container sees its own limit here, and the host's memory above. */
    g_autoptr(GString) limit = file_read("/sys/fs/cgroup/memory.max");
    uint64_t allowed = limit ? g_ascii_strtoull(limit->str, NULL, 10) : 0;
    return allowed ? MIN(bytes, allowed) : bytes;
}

const char *machine_huge_pages(void)
{
    g_autoptr(GString) modes = file_read("/sys/kernel/mm/transparent_hugepage/enabled");
    g_auto(GStrv) parts = g_strsplit_set(modes ? modes->str : "", "[]", 3);
    return g_strv_length(parts) == 3 ? text_intern(parts[1]) : NULL;
}
