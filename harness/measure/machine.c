#include "measure/machine.h"
#include "util/text.h"
#include <gnu/libc-version.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

const char *machine_cpu(void)
{
    const char *model = NULL;
    char line[256];
    FILE *file = fopen("/proc/cpuinfo", "re");
    while (file && !model && fgets(line, sizeof line, file))
        if (g_str_has_prefix(line, "model name") && strchr(line, ':'))
            model = text_name(g_strstrip(strchr(line, ':') + 1));
    if (file)
        fclose(file);
    return model ? model : "unknown";
}

void machine_describe(struct machine *machine)
{
    struct utsname system;
    uname(&system);
    machine->cpu = machine_cpu();
    machine->kernel = text_format("%s %s %s", system.sysname, system.release, system.machine);
    machine->libc = text_format("glibc %s", gnu_get_libc_version());
    machine->cores = sysconf(_SC_NPROCESSORS_ONLN);
    machine->memory_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}
