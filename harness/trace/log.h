/* log.h - what the readers of other tools' logs share. A format is one file and a row in import.c.
 */
#pragma once
#include "trace/event.h"
#include "trace/trace.h"

/* How a log gives the result of a call. */
enum reply {
    REPLY_NONE,
    REPLY_ONCE,
    REPLY_TWICE,
    REPLY_REPEAT,     /* the second of those two */
    REPLY_SIZE,       /* a number that is no address */
    REPLY_OPTIONAL,   /* before the next call, or never */
    REPLY_BY_RELEASE, /* once, but some releases of valgrind leave it out */
};

struct call {
    unsigned kind; /* OP_FREE_NULL for one that is no request */
    enum reply reply;
    bool is_handed_on; /* a realloc whose inner call has come */
    uint64_t old, size;
    uint64_t result; /* REPLY_REPEAT only */
};

struct log {
    struct trace_builder *builder;
    struct ledger *ledger;
    uint64_t pid;           /* of the process that is kept */
    uint64_t foreign_count; /* lines from other processes */
    bool is_started;
    bool is_mid_line;         /* valgrind may not have ended the line of its last call */
    bool has_aligned_results; /* a REPLY_BY_RELEASE has come */
    unsigned open_count;      /* calls whose result is yet to come */
    struct call open[16];
    uint64_t inner_count, inner_size; /* mallocs taken for part of a realloc, and the last size */
};

struct log_format {
    const char *name;
    const char *losses; /* whole lines */
    const char *remedy; /* for a log with no requests */
    bool (*recognizes)(const char *line);
    /* A bad line is forgiven if it is the last: the program may have died while writing it. */
    bool (*read_line)(struct log *log, const char *line, GError **error);
};

extern const struct log_format log_mtrace, log_valgrind;

/* Takes the parts of a struct event. */
bool log_add(struct log *log, unsigned kind, uint64_t address, uint64_t old, uint64_t size,
             GError **error);

/* Reads a number in `base`, or in hex after "0x", and moves the cursor past it. */
bool log_number(const char **cursor, unsigned base, uint64_t *number);

/* Moves the cursor past `text` if that is next, and any blanks around it. */
bool log_skip(const char **cursor, const char *text);
