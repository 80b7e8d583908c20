/* filter.h - the system calls that a confined program may make. All others fail with EPERM.
 *
 * Landlock's first ABI leaves changes of mode, owner and length, sockets and signals open, and
 * without namespaces other processes are in reach. So the lists have none of those. */
#pragma once
#include <stdbool.h>

/* Each is false, with errno set, if the system refuses the filter. */

/* It cannot open a file for writing, or start a process. */
bool filter_worker(void);

/* It can start processes, which cannot leave their group. */
bool filter_tool(void);
