/* sandbox.h - confines other people's code, and the tools that read or run it.
 *
 * A confined program has no network, reaches no other process, and sees no file but the system's
 * programs and libraries and what the caller shows. It writes only where the caller says. That is
 * done by bubblewrap where it works and otherwise by Landlock, each with a seccomp filter. */
#pragma once
#include <glib.h>
#include <stdbool.h>

enum trust {
    TRUST_FULL,     /* the user's own */
    TRUST_DOUBTED,  /* a submission: it gets the filter and the limits, and its times are checked */
    TRUST_CONFINED, /* that, and it is built, run and read only in a sandbox */
};

/* Fails, with the reasons, unless a sandbox can really be made here. Call it before confining. */
bool sandbox_require(GError **error);

enum sandbox_role {
    SANDBOX_WORKER,   /* sees libraries alone, and cannot start a process */
    SANDBOX_COMPILER, /* with 2 GiB of memory and 20 s of CPU time for each process */
    SANDBOX_SCRIPT,   /* the same, and it sees all of /usr */
    SANDBOX_DRIVER,   /* a course's own, with any memory and two minutes */
};

struct sandbox {
    enum sandbox_role role;
    enum trust trust;
    const char *const *readable; /* ends with NULL */
    const char *writable;        /* a folder, or NULL */
    const char *folder;          /* the one that it is started in, if it needs that; or NULL */
};

/* Appends to `argv` the words that go before the program's own: none, with full trust. */
void sandbox_wrap(GPtrArray *argv, struct sandbox sandbox);

/* Whether what a wrapped program printed on stderr is the sandbox's own complaint. */
bool sandbox_has_complained(const char *text);
