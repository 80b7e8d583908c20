#include "trace/import.h"
#include "trace/ledger.h"
#include "trace/lines.h"
#include "trace/log.h"
#include "trace/read.h"
#include "util/error.h"
#include "util/files.h"
#include <string.h>

static const struct log_format *const formats[] = {&log_mtrace, &log_valgrind};

enum { DETECT_LINES = 1000 }; /* a program's own output may come before valgrind's */

static bool detect_line(char *line, uint32_t number, void *context, GError **error)
{
    (void)error;
    const struct log_format **found = context;
    *strchrnul(line, '#') = '\0';
    for (size_t i = 0; i < G_N_ELEMENTS(formats) && !*found; i++)
        *found = formats[i]->recognizes(line) ? formats[i] : NULL;
    return !*found && number < DETECT_LINES;
}

/* Gives NULL for a trace file. */
static bool choose_format(const char *path, const char *name, const struct log_format **format,
                          GError **error)
{
    if (!name && path_is_file(path))
        lines_read(path, detect_line, format, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_strcmp0(name, formats[i]->name) == 0)
            *format = formats[i];
    return !name || *format || strcmp(name, "trace") == 0 ||
           fail(error, "there is no format called %s; give " IMPORT_FORMATS, text_name(name));
}

struct importer {
    const struct log_format *format;
    struct log log;
    GError *bad_line; /* held back until another line follows */
    uint32_t bad_number;
    bool is_fatal;
};

static bool import_line(char *line, uint32_t number, void *context, GError **error)
{
    (void)error;
    struct importer *importer = context;
    const char *at = line;
    if (log_skip(&at, "") && !*at)
        return true;
    if ((importer->is_fatal = importer->bad_line))
        return false;
    importer->bad_number = number;
    importer->format->read_line(&importer->log, at, &importer->bad_line);
    return true;
}

static void describe_losses(const struct importer *importer, GString *losses)
{
    const struct log *log = &importer->log;
    g_string_append(losses, importer->format->losses);
    if (log->foreign_count)
        g_string_append_printf(
            losses,
            "lines of other processes that are left out: %s; --log-file=NAME.%%p "
            "gives each its own log\n",
            text_count(log->foreign_count));
    if (importer->bad_line)
        g_string_append_printf(losses, "the last line, %u, is cut short or unknown, and left out\n",
                               importer->bad_number);
    if (log->open_count)
        g_string_append_printf(losses, "calls with no result that are left out: %u\n",
                               log->open_count);
    ledger_describe_gaps(log->ledger, losses);
}

static struct trace *import_log(const char *path, const struct log_format *format, GString *losses,
                                GError **error)
{
    struct importer importer = {.format = format,
                                .log = {.builder = trace_builder_new(), .ledger = ledger_new()}};
    bool is_read = lines_read(path, import_line, &importer, error);
    g_autoptr(Trace) trace = trace_builder_finish(importer.log.builder);
    if (importer.is_fatal || (is_read && importer.bad_line && !trace->op_count))
        is_read = fail(error, "%s:%u: %s", path, importer.bad_number, importer.bad_line->message);
    else if (is_read && !trace->op_count)
        is_read = fail(error, "%s: there are no requests in it; %s", path, format->remedy);
    if (is_read)
        describe_losses(&importer, losses);
    ledger_free(importer.log.ledger);
    g_clear_error(&importer.bad_line);
    trace->name = text_intern(text_name(path_base(path)));
    return is_read ? g_steal_pointer(&trace) : NULL;
}

struct trace *trace_import(const char *path, const char *format_name, GString *losses,
                           GError **error)
{
    const struct log_format *format = NULL;
    if (!choose_format(path, format_name, &format, error))
        return NULL;
    return format ? import_log(path, format, losses, error) : trace_read(path, error);
}

void import_note_losses(const GString *losses)
{
    for (const char *line = losses->str, *end; (end = strchr(line, '\n')); line = end + 1)
        note("%.*s", (int)(end - line), line);
}
