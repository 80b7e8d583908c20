#include "util/procfs.h"
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int procfs_open(pid_t pid, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

void procfs_read(pid_t pid, const char *name, char text[PROCFS_BYTES])
{
    int fd = procfs_open(pid, name);
    ssize_t length = fd < 0 ? 0 : read(fd, text, PROCFS_BYTES - 1);
    text[MAX(length, 0)] = '\0';
    if (fd >= 0)
        close(fd);
}

int64_t procfs_number(const char *text, const char *label)
{
    const char *at = strstr(text, label);
    return at ? g_ascii_strtoll(at + strlen(label), NULL, 10) : -1;
}

int64_t procfs_bytes(const char *text, const char *label)
{
    int64_t kib = procfs_number(text, label);
    return kib < 0 ? -1 : 1024 * kib;
}
