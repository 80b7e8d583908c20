/* filter.h - the system calls that a confined worker may make. It cannot fork, open a socket or
 * signal another process. */
#pragma once

/* A new descriptor that reads as the compiled seccomp filter. */
int filter_open(void);
