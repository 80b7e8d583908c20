#include "record/save.h"
#include "report/table.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include <signal.h>
#include <stdio.h>
#include <string.h>

#define MISSED                                                                                     \
    "%s was not recorded: it is static, 32-bit or setuid, did not start, or had its environment "  \
    "cleared; run a dynamically linked build with LD_PRELOAD kept"
#define OUTLIVED                                                                                   \
    "%s outlived the command and was not recorded to its end; have the command wait for it"
#define OWN_MALLOC                                                                                 \
    "%s was not recorded: it has its own malloc linked in; build it with the system's allocator"

enum { COMMAND_COLUMNS = 100 };

static bool has_trace(const struct process *process)
{
    return process->scribe.request_count && !process->has_own_malloc;
}

static const struct process *find_top(const struct recording *recording, GError **error)
{
    const struct process *last = NULL, *top = NULL;
    list_each (struct process, process, recording->processes)
        if (process->pid == recording->pid) {
            last = process;
            top = has_trace(process) ? process : top;
        }
    const char *missed = NULL;
    for (unsigned i = 0; i < recording->missed->len; i++) {
        const struct launch *launch = &g_array_index(recording->missed, struct launch, i);
        missed = launch->pid == recording->pid ? launch->name : missed;
    }
    if (missed || !last)
        error_set(error, MISSED, missed ? missed : "the command");
    else if (last->has_own_malloc)
        error_set(error, OWN_MALLOC, last->name);
    else if (!top)
        error_set(error, "%s never called malloc, so there is no trace; record a program that does",
                  last->name);
    else
        return top;
    return NULL;
}

/* out.trace.zst becomes out.3-cc1.trace.zst. */
static const char *path_beside(const char *path, unsigned number, const char *program)
{
    const char *base = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    const char *ending = strchrnul(base + 1, '.');
    g_autofree char *name = g_strndup(program, 32);
    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+-", '_');
    return text_format("%.*s.%u-%s%s", (int)(ending - path), path, number, name, ending);
}

/* A number whose file is not ours to replace is passed over. */
static const char *next_path_beside(const char *path, unsigned *number, const char *program)
{
    const char *beside = NULL;
    do
        beside = path_beside(path, ++*number, program);
    while (!output_check(beside, &trace_file, NULL));
    return beside;
}

static void add_row(struct table *table, const struct process *process, const char *path)
{
    const char *command = process->command;
    if (g_utf8_strlen(command, -1) > COMMAND_COLUMNS)
        command = text_format("%s...", text_take(g_utf8_substring(command, 0, COMMAND_COLUMNS)));
    table_add(table, text_name(path), text_count(process->scribe.request_count),
              text_count(process->scribe.thread_count),
              text_format("%s%s", process->is_fork ? "(forked) " : "", command));
}

/* A build runs the same program many times. */
#define note_once(said, ...) note_if_new(said, text_format(__VA_ARGS__))

static void note_if_new(GHashTable *said, const char *message)
{
    if (g_hash_table_add(said, (void *)message))
        note("%s", message);
}

static void note_gaps(const struct recording *recording)
{
    g_autoptr(GHashTable) said = g_hash_table_new(g_str_hash, g_str_equal);
    list_each (struct process, process, recording->processes) {
        if (process->has_own_malloc && process->pid != recording->pid)
            note_once(said, OWN_MALLOC, process->name);
        if (process->scribe.is_cut_short)
            note("%s passed the limit of a trace, which holds its first %s requests; for all of a "
                 "run, record a shorter one",
                 process->name, text_count(process->scribe.request_count));
        if (process->has_direct_new)
            note_once(
                said,
                "%s uses an allocator with its own C++ new, which is not recorded; if it is C++, "
                "run it on the system's allocator",
                process->name);
        if (has_trace(process) && process_has_other_memory(process))
            note_once(
                said,
                "%s took at most %s of its %s from malloc, so its trace accounts for little of its "
                "memory; turn off its own pools, as PYTHONMALLOC=malloc and USE_ZEND_ALLOC=0 do",
                process->name, text_size(process->reach_bytes),
                text_size((uint64_t)process->witness.peak_rss_bytes));
        if (process->is_hidden)
            note_once(said,
                      "%s hides its pages from its own user, so its large blocks count as written "
                      "whole; record it as root",
                      process->name);
        if (process->is_running && process->pid)
            note_once(said, OUTLIVED, process->name);
    }
    for (unsigned i = 0; i < recording->missed->len; i++) {
        struct launch *launch = &g_array_index(recording->missed, struct launch, i);
        if (launch->pid != recording->pid)
            note_once(said, kill(launch->pid, 0) == 0 ? OUTLIVED : MISSED, launch->name);
    }
    if (recording->failure_count)
        note(
            "forked processes that were not recorded: %u; they changed user or root folder, or ran "
            "out of descriptors",
            recording->failure_count);
}

static bool save_one(const struct process *process, const char *path, struct table *table,
                     GError **error)
{
    if (!trace_writer_save(process->scribe.writer, process->comment->str, &process->witness, path,
                           error))
        return false;
    add_row(table, process, path);
    return true;
}

bool recording_save(const struct recording *recording, const char *path, GError **error)
{
    g_autoptr(GError) no_top = NULL;
    const struct process *top = find_top(recording, &no_top);
    struct table *table = table_new("lrrl", "trace", "requests", "threads", "command");
    bool is_saved = !top || save_one(top, path, table, error);
    /* Nothing belongs beside a device or a pipe. */
    bool has_folder = path_is_file(path) || !g_file_test(path, G_FILE_TEST_EXISTS);
    unsigned others = 0, number = 0;
    list_each (struct process, process, recording->processes)
        if (is_saved && process != top && has_trace(process) && ++others && has_folder)
            is_saved =
                save_one(process, next_path_beside(path, &number, process->name), table, error);
    g_autoptr(GString) listing = g_string_new(NULL);
    table_as_text(table, listing);
    if (is_saved && (top || others))
        fputs(listing->str, stderr);
    if (others && !has_folder)
        note("other processes' traces that were not kept: %u; give -o a regular file", others);
    note_gaps(recording);
    return is_saved && (top || fail(error, "%s", no_top->message));
}
