/* shortage.h - the machine running out of something: disk, memory, descriptors or processes. That
 * is never the fault of an allocator or of an input, and its message names what to raise. */
#pragma once
#include <stdbool.h>

/* Call first. From then on, a failed allocation ends the program with such a message, and a write
 * past `ulimit -f` fails instead of killing it. It also raises the limit on open files. */
void shortage_watch(void);

/* Undoes that raise, for a user's program to inherit. */
void shortage_restore_limits(void);

/* What an errno means, then what to do: `remedy` (which may be NULL), unless it is a shortage. */
const char *shortage_explain(int number, const char *remedy);

/* Ends the program if the errno is a shortage. It is for callers that take any other failure to
 * say something about the file. */
void shortage_exit_on(int number, const char *what);

/* Whether there is a reason to believe another program's claim of this errno: its limit is set, or
 * the disk of `folder` or of TMPDIR is nearly full. */
bool shortage_is_likely(int number, const char *folder);

/* The errno of a likely shortage that another program, writing in `folder`, complains of; or 0. Its
 * words alone prove nothing, since they may quote a user's file. */
int shortage_named_in(const char *complaint, const char *folder);
