/* procfs.h - a process's small files in /proc, in one read and with no allocation. */
#pragma once
#include <stdint.h>
#include <sys/types.h>

enum { PROCFS_BYTES = 8192 };

/* -1, with errno set, if it cannot be opened. */
int procfs_open(pid_t pid, const char *name);

/* The text is empty if the process is gone. */
void procfs_read(pid_t pid, const char *name, char text[PROCFS_BYTES]);

/* What follows `label`, as it stands or from kB; -1 if it is not there. */
int64_t procfs_number(const char *text, const char *label);
int64_t procfs_bytes(const char *text, const char *label);
