#include "trace/log.h"
#include "trace/ledger.h"
#include "util/error.h"

bool log_add(struct log *log, unsigned kind, uint64_t address, uint64_t old, uint64_t size,
             GError **error)
{
    if (size > EVENT_MAX_SIZE)
        return !address || fail(error, "no block is 2^60 bytes or more; remove the line");
    struct event event = event_make(kind, address, old, size);
    struct request requests[LEDGER_MAX_REQUESTS];
    unsigned count = ledger_apply(log->ledger, &event, requests);
    for (unsigned i = 0; i < count; i++)
        if (!trace_builder_add(log->builder, requests[i], 0, error))
            return false;
    return true;
}

bool log_number(const char **cursor, unsigned base, uint64_t *number)
{
    const char *at = *cursor;
    if (at[0] == '0' && (at[1] == 'x' || at[1] == 'X')) {
        base = 16;
        at += 2;
    }
    const char *first = at;
    *number = 0;
    for (unsigned digit; (digit = (unsigned)g_ascii_xdigit_value(*at)) < base; at++)
        if (__builtin_mul_overflow(*number, base, number) ||
            __builtin_add_overflow(*number, digit, number))
            return false;
    *cursor = at;
    return at != first;
}

static const char *skip_blanks(const char *at)
{
    while (g_ascii_isspace(*at))
        at++;
    return at;
}

bool log_skip(const char **cursor, const char *text)
{
    const char *at = skip_blanks(*cursor);
    for (; *text; text++, at++)
        if (*at != *text)
            return false;
    *cursor = skip_blanks(at);
    return true;
}
