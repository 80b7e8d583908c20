/* log_valgrind.c - valgrind --trace-malloc=yes: "--PID-- NAME(ARGUMENTS) = RESULT".
 *
 * A call and its result are printed separately. A warning, another thread's call or the call that
 * does the work may come between them: "realloc(0x0,5)malloc(5) = 0x4D70D80". */
#include "trace/log.h"
#include "util/error.h"
#include <string.h>

static const struct function {
    const char *prefix;
    enum op_kind kind;
    const char *arguments; /* a block, an alignment, or a factor of the size */
} functions[] = {
    {"malloc(", OP_MALLOC, "s"},
    {"free", OP_FREE, "b"},
    {"realloc(", OP_REALLOC, "bs"},
    {"calloc(", OP_CALLOC, "ss"},
    {"_Zn", OP_MALLOC, "s"},
    {"_Zd", OP_FREE, "b"},
    {"memalign(", OP_MEMALIGN, "as"},
    {"posix_memalign(", OP_MEMALIGN, "as"},
    {"aligned_alloc(", OP_MEMALIGN, "as"},
    {"reallocarray(", OP_REALLOC, "bss"},
    {"__builtin_new(", OP_MALLOC, "s"},
    {"__builtin_vec_new(", OP_MALLOC, "s"},
    {"__builtin_delete(", OP_FREE, "b"},
    {"__builtin_vec_delete(", OP_FREE, "b"},
    {"cfree(", OP_FREE, "b"},
    {"malloc_usable_size(", OP_FREE_NULL, "b"},
};

/* Finds "--PID--" or "--TIME PID--", which may follow the program's own unfinished line. */
static const char *after_mark(const char *line, const char *fence, uint64_t *pid)
{
    for (const char *at = line; (at = strstr(at, fence)); at++) {
        const char *rest = at + 2, *time_end = rest + strspn(rest, "0123456789:.");
        if (*time_end == ' ' && time_end > rest)
            rest = time_end + 1;
        if (log_number(&rest, 10, pid) && *rest != ' ' && log_skip(&rest, fence))
            return rest;
    }
    return NULL;
}

static bool recognizes(const char *line)
{
    uint64_t pid = 0;
    return after_mark(line, "--", &pid) || after_mark(line, "==", &pid);
}

static const struct function *find_function(const char *at)
{
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        if (*at == *functions[i].prefix && g_str_has_prefix(at, functions[i].prefix))
            return &functions[i];
    return NULL;
}

/* A label wins over an argument's place. A size that overflows becomes UINT64_MAX. */
static bool read_arguments(const char **cursor, const char *roles, struct call *call)
{
    do {
        int role = *roles ? *roles++ : 0;
        if (log_skip(cursor, "al"))
            role = 'a';
        else if (log_skip(cursor, "size"))
            role = 's';
        uint64_t number = 0;
        if (!log_number(cursor, 10, &number))
            return false;
        if (role == 's' && __builtin_mul_overflow(call->size, number, &call->size))
            call->size = UINT64_MAX;
        if (role == 'b' || (role == 'a' && call->kind != OP_FREE))
            call->old = number;
        if (role == 'a' && call->kind == OP_MALLOC)
            call->kind = OP_MEMALIGN;
    } while (log_skip(cursor, ","));
    return !*roles && log_skip(cursor, ")");
}

static bool is_done_by(const struct call *outer, const struct call *inner)
{
    return outer->kind == OP_REALLOC &&
           (inner->kind == OP_FREE ? !outer->size && inner->old == outer->old
                                   : !outer->old && inner->size == outer->size);
}

static bool begin_call(struct log *log, struct call call, GError **error)
{
    if (log->open_count && is_done_by(&log->open[log->open_count - 1], &call))
        return true;
    if (call.kind == OP_FREE)
        return log_add(log, OP_FREE, call.old, 0, 0, error);
    /* These two return at once, and print no result. */
    if ((call.kind == OP_CALLOC && call.size == UINT64_MAX) ||
        (call.kind == OP_FREE_NULL && !call.old))
        return true;
    if (log->open_count == G_N_ELEMENTS(log->open))
        return fail(error, "too many calls before this have no result; make the log again, with "
                           "--log-file=NAME.%%p");
    log->open[log->open_count++] = call;
    return true;
}

static bool end_call(struct log *log, uint64_t result, GError **error)
{
    if (!log->open_count)
        return true;
    struct call call = log->open[--log->open_count];
    return call.kind == OP_FREE_NULL || log_add(log, call.kind, result, call.old, call.size, error);
}

static bool damaged(GError **error)
{
    return fail(error,
                "this call is cut short or mixed with other output; make the log again, with "
                "--log-file=NAME.%%p");
}

static bool read_calls(struct log *log, const char *at, GError **error)
{
    for (;;) {
        const struct function *function = find_function(at);
        uint64_t result = 0;
        if (function) {
            struct call call = {.kind = function->kind, .size = 1};
            while (g_ascii_isalnum(*at) || *at == '_')
                at++;
            if (!log_skip(&at, "("))
                return true; /* prose, as from -v */
            if (!read_arguments(&at, function->arguments, &call))
                return damaged(error);
            if (!begin_call(log, call, error))
                return false;
        } else if (log_skip(&at, "=")) {
            return log_number(&at, 10, &result) ? end_call(log, result, error) : damaged(error);
        } else {
            return true;
        }
    }
}

static bool read_line(struct log *log, const char *line, GError **error)
{
    uint64_t pid = 0;
    const char *calls = after_mark(line, "--", &pid);
    if (!calls)
        return true;
    if (!log->is_started)
        log->pid = pid;
    log->is_started = true;
    log->foreign_count += pid != log->pid;
    return pid != log->pid || read_calls(log, calls, error);
}

const struct log_format log_valgrind = {
    .name = "valgrind",
    .losses = "valgrind runs one thread at a time, and adds frees of the C and C++ libraries' own "
              "blocks at exit\n",
    .remedy = "run valgrind with --trace-malloc=yes, on a dynamically linked program",
    .recognizes = recognizes,
    .read_line = read_line,
};
