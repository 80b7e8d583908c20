/* log_mtrace.c - glibc's mtrace. After an optional "@ CALLER", in hex:
 *
 *   + ADDRESS SIZE      - ADDRESS      < OLD, then > NEW SIZE      ! OLD SIZE (a failed realloc)
 */
#include "trace/log.h"
#include "util/error.h"
#include <string.h>

static bool recognizes(const char *line)
{
    return log_skip(&line, "= Start") || (log_skip(&line, "@") && strstr(line, "[0x"));
}

/* The caller may hold anything, and the numbers hold no sign, so this looks from the right. */
static const char *find_sign(const char *line)
{
    for (const char *at = strchr(line, '\0'); at-- > line;)
        if (*at == '+' || *at == '-' || *at == '<' || *at == '>' || *at == '!')
            return at == line || (*line == '@' && g_ascii_isspace(at[-1])) ? at : NULL;
    return NULL;
}

static bool read_numbers(const char *at, bool has_size, uint64_t *address, uint64_t *size)
{
    return log_skip(&at, "") && (log_skip(&at, "(nil)") || log_number(&at, 16, address)) &&
           log_skip(&at, "") && (!has_size || log_number(&at, 16, size)) && log_skip(&at, "") &&
           !*at;
}

static bool read_line(struct log *log, const char *line, GError **error)
{
    if (log_skip(&line, "= Start")) {
        bool is_repeat = log->is_started;
        log->is_started = true;
        return !is_repeat || fail(error, "a second log starts here, as after a fork; use `bench "
                                         "record`, which keeps processes apart");
    }
    if (log_skip(&line, "= End"))
        return true;
    const char *sign = find_sign(line);
    uint64_t address = 0, size = 0;
    if (!sign || !read_numbers(sign + 1, *sign != '-' && *sign != '<', &address, &size))
        return fail(error, "this is not a whole line of mtrace's, as happens after a fork; remove "
                           "it, or use `bench record`");
    if ((*sign == '>') != (log->open_count == 1))
        return fail(error, "a realloc needs a < line and then a > line; remove the odd one");
    log->open_count = *sign == '<';
    if (*sign == '<')
        log->open[0].old = address;
    if (*sign == '<' || *sign == '!')
        return true;
    unsigned kind = *sign == '+' ? OP_MALLOC : *sign == '-' ? OP_FREE : OP_REALLOC;
    return log_add(log, kind, address, log->open[0].old, size, error);
}

const struct log_format log_mtrace = {
    .name = "mtrace",
    .losses = "mtrace shows calloc, aligned allocation and realloc of NULL as malloc, and has "
              "nothing from before the call of mtrace()\n",
    .remedy = "call mtrace() in the program, with libc_malloc_debug.so.0 preloaded",
    .recognizes = recognizes,
    .read_line = read_line,
};
