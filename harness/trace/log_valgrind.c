/* log_valgrind.c - valgrind --trace-malloc=yes: "--PID-- NAME(ARGUMENTS) = RESULT".
 *
 * A call and its result are printed separately. A warning, another thread's call or the call that
 * does the work may come between them: "realloc(0x0,5)malloc(5) = 0x4D70D80".
 *
 * Releases differ in both. The tables hold what 3.19 to 3.27 print, and any other call is refused.
 */
#include "trace/log.h"
#include "util/error.h"
#include <string.h>

/* In a name, ? is size_t as C++ mangles it. The arguments are given as before 3.27 and, if they
 * differ, as from then on:
 *
 *   B  the block                A  the alignment, which is rounded up
 *   S  a factor of the size     V  the alignment, which may fail the call unless it is valid
 *   P  an unused pointer        N  an unused number
 */
static const struct function {
    const char *name;
    enum op_kind kind;
    enum reply reply;
    const char *arguments[2];
} functions[] = {
    {"malloc", OP_MALLOC, REPLY_ONCE, {"(S)"}},
    {"free", OP_FREE, REPLY_NONE, {"(B)"}},
    {"realloc", OP_REALLOC, REPLY_ONCE, {"(B,S)"}},
    {"calloc", OP_CALLOC, REPLY_ONCE, {"(S,S)"}},
    {"_Znw?", OP_MALLOC, REPLY_ONCE, {"(S)"}},
    {"_Zna?", OP_MALLOC, REPLY_ONCE, {"(S)"}},
    {"_ZdlPv", OP_FREE, REPLY_NONE, {"(B)"}},
    {"_ZdaPv", OP_FREE, REPLY_NONE, {"(B)"}},
    {"_ZdlPv?", OP_FREE, REPLY_NONE, {"(B)", "(B, N)"}},
    {"_ZdaPv?", OP_FREE, REPLY_NONE, {"(B)", "(B, N)"}},
    {"_Znw?RKSt9nothrow_t", OP_MALLOC, REPLY_ONCE, {"(S)"}},
    {"_Zna?RKSt9nothrow_t", OP_MALLOC, REPLY_ONCE, {"(S)"}},
    {"_ZdlPvRKSt9nothrow_t", OP_FREE, REPLY_NONE, {"(B)"}},
    {"_ZdaPvRKSt9nothrow_t", OP_FREE, REPLY_NONE, {"(B)"}},
    {"_Znw?St11align_val_t", OP_MEMALIGN, REPLY_ONCE, {"(size S, al V)", "(S, V)"}},
    {"_Zna?St11align_val_t", OP_MEMALIGN, REPLY_ONCE, {"(size S, al V)", "(S, V)"}},
    {"_ZdlPvSt11align_val_t", OP_FREE, REPLY_NONE, {"(B)", "(B, N)"}},
    {"_ZdaPvSt11align_val_t", OP_FREE, REPLY_NONE, {"(B)", "(B, N)"}},
    {"_ZdlPv?St11align_val_t", OP_FREE, REPLY_NONE, {"(B)", "(B, N, N)"}},
    {"_ZdaPv?St11align_val_t", OP_FREE, REPLY_NONE, {"(B)", "(B, N, N)"}},
    {"_Znw?St11align_val_tRKSt9nothrow_t", OP_MEMALIGN, REPLY_ONCE, {"(size S, al V)", "(S, V)"}},
    {"_Zna?St11align_val_tRKSt9nothrow_t", OP_MEMALIGN, REPLY_ONCE, {"(size S, al V)", "(S, V)"}},
    {"_ZdlPvSt11align_val_tRKSt9nothrow_t", OP_FREE, REPLY_NONE, {"(B)", "(B, N)"}},
    {"_ZdaPvSt11align_val_tRKSt9nothrow_t", OP_FREE, REPLY_NONE, {"(B)", "(B, N)"}},
    {"memalign", OP_MEMALIGN, REPLY_ONCE, {"(al A, size S)", "(A, S)"}},
    {"aligned_alloc", OP_MEMALIGN, REPLY_BY_RELEASE, {"(al A, size S)", "(A, S)"}},
    {"posix_memalign", OP_MEMALIGN, REPLY_BY_RELEASE, {"(al V, size S)", "(P, V, S)"}},
    {"reallocarray", OP_REALLOC, REPLY_TWICE, {"(B,S,S)"}},
    {"free_sized", OP_FREE, REPLY_NONE, {"(B)", "(B, N)"}},
    {"free_aligned_sized", OP_FREE, REPLY_NONE, {"(B)", "(B, N, N)"}},
    {"cfree", OP_FREE, REPLY_NONE, {"(B)"}},
    {"__builtin_new", OP_MALLOC, REPLY_ONCE, {"(S)"}},
    {"__builtin_vec_new", OP_MALLOC, REPLY_ONCE, {"(S)"}},
    {"__builtin_delete", OP_FREE, REPLY_NONE, {"(B)"}},
    {"__builtin_vec_delete", OP_FREE, REPLY_NONE, {"(B)"}},
    {"malloc_usable_size", OP_FREE_NULL, REPLY_SIZE, {"(B)"}},
    {"mallinfo", OP_FREE_NULL, REPLY_NONE, {"()"}},
    {"mallinfo2", OP_FREE_NULL, REPLY_NONE, {"()"}},
};

/* Messages of valgrind's own that start as a call does. */
static const char *const messages[] = {"summarise_context(", "VG_("};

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

static const char *after_name(const char *at)
{
    while (g_ascii_isalnum(*at) || *at == '_')
        at++;
    return at;
}

/* A warning may start with a name too: "realloc() with size 0". */
static bool starts_as_call(const char *at)
{
    const char *rest = after_name(at);
    if (rest == at || *rest != '(')
        return false;
    if (rest[1] == ')' && rest[2] == ' ' && g_ascii_isalpha(rest[3]))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(messages); i++)
        if (*at == *messages[i] && g_str_has_prefix(at, messages[i]))
            return false;
    return true;
}

static bool has_name(const char *at, const char *name)
{
    for (; *name; name++, at++)
        if (*name == '?' ? *at != 'm' && *at != 'j' : *at != *name)
            return false;
    return *at == '(';
}

static const struct function *find_function(const char *at)
{
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        if (has_name(at, functions[i].name))
            return &functions[i];
    return NULL;
}

static bool is_pointer(const char *at) { return at[0] == '0' && at[1] == 'x'; }

/* A size that overflows becomes UINT64_MAX. */
static bool read_argument(const char **cursor, char role, struct call *call)
{
    uint64_t number = 0;
    if (is_pointer(*cursor) != (role == 'B' || role == 'P') || !log_number(cursor, 10, &number))
        return false;
    if (role == 'B' || role == 'A' || role == 'V')
        call->old = number;
    if (role == 'V' && (number < 4 || number & (number - 1)))
        call->reply = REPLY_OPTIONAL;
    if (role == 'S' && __builtin_mul_overflow(call->size, number, &call->size))
        call->size = UINT64_MAX;
    return true;
}

static bool read_arguments(const char **cursor, const char *form, struct call *call)
{
    for (; *form; form++) {
        bool is_argument = *form >= 'A' && *form <= 'Z';
        if (is_argument ? !read_argument(cursor, *form, call) : *(*cursor)++ != *form)
            return false;
    }
    return true;
}

/* The cursor is at the function's name, and moves only if the arguments are in a known form. */
static bool read_call(const char **cursor, const struct function *function, struct call *call)
{
    for (size_t i = 0; i < G_N_ELEMENTS(function->arguments) && function->arguments[i]; i++) {
        const char *at = *cursor + strlen(function->name);
        *call = (struct call){.kind = function->kind, .reply = function->reply, .size = 1};
        if (read_arguments(&at, function->arguments[i], call)) {
            *cursor = at;
            return true;
        }
    }
    return false;
}

static bool holds_call(const char *text)
{
    for (const char *at = text; *at; at++) {
        const struct function *function = find_function(at);
        struct call call;
        if (function && read_call(&at, function, &call))
            return true;
    }
    return false;
}

/* Valgrind returns early from some calls that cannot succeed. */
static enum reply expected_reply(const struct call *call)
{
    if (call->kind == OP_CALLOC && call->size == UINT64_MAX)
        return REPLY_NONE;
    if (call->reply == REPLY_SIZE && !call->old)
        return REPLY_NONE;
    if (call->reply == REPLY_TWICE && call->size == UINT64_MAX)
        return REPLY_OPTIONAL;
    if (call->reply == REPLY_BY_RELEASE && call->size > EVENT_MAX_SIZE)
        return REPLY_OPTIONAL;
    return call->reply;
}

static struct call *newest_call(struct log *log)
{
    return log->open_count ? &log->open[log->open_count - 1] : NULL;
}

/* Up to 3.20, realloc hands a null block to malloc and a size of 0 to free. From 3.23 to 3.26, a
 * reallocarray that fails frees its block, which the program did not ask for. */
static bool is_done_by(const struct call *outer, const struct call *inner)
{
    if (outer->reply == REPLY_REPEAT)
        return !outer->result && inner->kind == OP_FREE && inner->old == outer->old;
    if (outer->kind != OP_REALLOC || outer->reply != REPLY_ONCE || outer->is_handed_on)
        return false;
    if (inner->kind == OP_FREE)
        return !outer->size && outer->old && inner->old == outer->old;
    return inner->kind == OP_MALLOC && !outer->old && inner->size == outer->size;
}

static void hand_on(struct log *log, struct call *outer, const struct call *inner)
{
    outer->is_handed_on = true;
    if (inner->kind == OP_MALLOC) {
        log->inner_count++;
        log->inner_size = inner->size;
    }
}

static bool open_call(struct log *log, struct call call, GError **error)
{
    if (log->open_count == G_N_ELEMENTS(log->open))
        return fail(error, "too many calls before this have no result; make the log again, with "
                           "--log-file=NAME.%%p");
    log->open[log->open_count++] = call;
    return true;
}

static struct call close_call(struct log *log, struct call *open)
{
    struct call call = *open;
    log->open_count--;
    for (; open < log->open + log->open_count; open++)
        open[0] = open[1];
    return call;
}

static bool begin_call(struct log *log, struct call call, GError **error)
{
    struct call *previous = newest_call(log);
    if (previous && previous->reply == REPLY_BY_RELEASE && !log->has_aligned_results)
        return fail(error, "the posix_memalign or aligned_alloc before this has no result, as in "
                           "valgrind 3.23; use 3.25 or later, or `bench record`");
    if (previous && previous->reply == REPLY_OPTIONAL) {
        close_call(log, previous);
    } else if (previous && is_done_by(previous, &call)) {
        hand_on(log, previous, &call);
        return true;
    }
    if (call.kind == OP_FREE)
        return log_add(log, OP_FREE, call.old, 0, 0, error);
    call.reply = expected_reply(&call);
    return call.reply == REPLY_NONE || open_call(log, call, error);
}

struct result {
    uint64_t value;
    bool is_pointer; /* a failure may be either 0x0 or 0 */
};

static bool can_return(const struct call *call, struct result result)
{
    if (call->reply == REPLY_SIZE)
        return !result.is_pointer;
    return call->reply != REPLY_REPEAT && (result.is_pointer || !result.value);
}

/* The log does not name threads, so a result is taken for that of the newest call that it fits. */
static struct call *find_owner(struct log *log, struct result result)
{
    struct call *owner = NULL;
    for (struct call *call = log->open; call < log->open + log->open_count; call++) {
        if (call->reply == REPLY_REPEAT && call->result == result.value)
            return call;
        if (can_return(call, result))
            owner = call;
    }
    return owner;
}

/* A malloc that was taken for part of a realloc may turn out to have been another thread's. */
static bool end_unknown_call(struct log *log, struct result result, GError **error)
{
    if (!result.value)
        return true;
    if (log->inner_count != 1 || !result.is_pointer)
        return fail(error, "this result has no call, as when valgrind 3.25 or later logs valloc "
                           "without its size, or threads mix up their calls; use `bench record`");
    log->inner_count = 0;
    return log_add(log, OP_MALLOC, result.value, 0, log->inner_size, error);
}

static bool end_call(struct log *log, struct result result, GError **error)
{
    struct call *owner = find_owner(log, result);
    if (!owner)
        return end_unknown_call(log, result, error);
    struct call call = close_call(log, owner);
    struct call repeat = {
        .kind = OP_FREE_NULL, .reply = REPLY_REPEAT, .old = call.old, .result = result.value};
    if (call.reply == REPLY_TWICE && !open_call(log, repeat, error))
        return false;
    log->has_aligned_results |= call.reply == REPLY_BY_RELEASE;
    return call.kind == OP_FREE_NULL ||
           log_add(log, call.kind, result.value, call.old, call.size, error);
}

static bool damaged(GError **error)
{
    return fail(error,
                "this call is cut short or mixed with other output; make the log again, with "
                "--log-file=NAME.%%p");
}

static bool take_call(struct log *log, const char **cursor, GError **error)
{
    const struct function *function = find_function(*cursor);
    int length = (int)(after_name(*cursor) - *cursor);
    struct call call;
    if (!function)
        return fail(error,
                    "%.*s is not a call that valgrind 3.19 to 3.27 logs; use one of those without "
                    "-v, or `bench record`",
                    length, *cursor);
    if (!read_call(cursor, function, &call))
        return fail(error,
                    "this call is cut short, or valgrind 3.19 to 3.27 gives %.*s other arguments; "
                    "use one of those with --log-file=NAME.%%p, or `bench record`",
                    length, *cursor);
    log->is_mid_line = call.kind != OP_FREE;
    return begin_call(log, call, error);
}

static bool take_result(struct log *log, const char **cursor, GError **error)
{
    struct result result = {.is_pointer = is_pointer(*cursor)};
    log->is_mid_line = false;
    return log_number(cursor, 10, &result.value) ? end_call(log, result, error) : damaged(error);
}

static bool read_calls(struct log *log, const char *at, GError **error)
{
    log->is_mid_line = false;
    while (*at) {
        bool is_taken = false;
        if (starts_as_call(at))
            is_taken = take_call(log, &at, error);
        else if (log_skip(&at, "="))
            is_taken = take_result(log, &at, error);
        else
            return !log->is_mid_line || !holds_call(at) || damaged(error);
        if (!is_taken)
            return false;
    }
    return true;
}

/* Valgrind marks only the start of what it takes for a line. So a call has no mark if the program
 * prints after a call with no result, or leaves a VALGRIND_PRINTF, marked "**PID**", unfinished. */
static bool check_other_line(const struct log *log, const char *line, GError **error)
{
    uint64_t pid = 0;
    const char *text = after_mark(line, "**", &pid);
    if (!text || (log->is_started && pid != log->pid))
        return !log->is_mid_line || !holds_call(line) || damaged(error);
    if (g_str_has_prefix(text, "Program aborting because of call to pvalloc"))
        return fail(error, "valgrind stopped the program at a call of pvalloc; use `bench record`");
    return !holds_call(text) || damaged(error);
}

/* Processes that share a log may start a line within each other's. */
static bool skip_foreign_line(struct log *log, const char *rest, GError **error)
{
    log->foreign_count++;
    for (uint64_t pid = 0; (rest = after_mark(rest, "--", &pid));)
        if (pid == log->pid)
            return damaged(error);
    return true;
}

static bool read_line(struct log *log, const char *line, GError **error)
{
    uint64_t pid = 0;
    const char *calls = after_mark(line, "--", &pid);
    if (!calls)
        return check_other_line(log, line, error);
    if (!log->is_started)
        log->pid = pid;
    log->is_started = true;
    return pid == log->pid ? read_calls(log, calls, error) : skip_foreign_line(log, calls, error);
}

const struct log_format log_valgrind = {
    .name = "valgrind",
    .losses = "valgrind runs one thread at a time, and adds frees of the C and C++ libraries' own "
              "blocks at exit\n"
              "calls in which two threads are interrupted may swap results, and valgrind 3.23 does "
              "not log valloc\n",
    .remedy = "run valgrind with --trace-malloc=yes, on a dynamically linked program",
    .recognizes = recognizes,
    .read_line = read_line,
};
