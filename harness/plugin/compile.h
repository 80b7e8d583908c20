/* compile.h - builds users' C into the cache. Nothing is written beside the source. */
#pragma once
#include "util/sandbox.h"

/* What a library is built for. */
enum purpose {
    FOR_SCORE,          /* as the course builds it */
    FOR_DEBUGGER,       /* with every variable and macro */
    FOR_OBSERVING,      /* with a call to the worker for each load and store, and with warnings */
    FOR_COUNTING,       /* with such a call for each step and each copy */
    FOR_COUNTING_LINES, /* that, with no line moved or doubled by optimizing */
};

struct compilation {
    enum purpose purpose;
    const char *source;
    const char *headers;      /* the folder whose headers come before ours */
    const GPtrArray *folders; /* more such folders; or NULL */
    const char *flags; /* a course's, as in flags.h; NULL for -O2. Its -I flags are in `folders` */
    const char *mirror, *macro_flags; /* a plugin's, if the files are in its mirror */
    const GPtrArray *helpers;         /* more sources for a library; or NULL */
    const char *adapter;              /* an archive to link whole into the library; or NULL */
    int bits;
    bool is_library;     /* a .so, with the extra files that its headers stand for; else a .o */
    enum trust trust;    /* a sandbox shows the compiler `headers` alone */
    bool uses_clang;     /* instead of $BENCH_CC or cc */
    bool bool_interface; /* which edition our headers declare */

    const char *output;   /* the file in the cache, or NULL if the compiler refused ... */
    const char *message;  /* ... saying this */
    const char *warnings; /* of a build for observing */
    const char *recipe;   /* the compiler and its flags */
};

/* Fails only on the machine's trouble, such as no compiler or a full disk. The cache's key is the
 * preprocessed source, so it covers every header, and the flags and compiler. */
bool compile(struct compilation *job, GError **error);

/* Whether a file name, such as memlib.c or config.h, is one of the lab driver's own. */
bool compile_is_drivers(const char *name);
