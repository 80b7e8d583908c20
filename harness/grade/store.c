#include "grade/store.h"
#include "grade/feedback.h"
#include "grade/hidden.h"
#include "model/read.h"
#include "report/save.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define COPIED ".copied" /* the names of the files in source/ that are ours, one to a line */

static const struct output_kind key_file = {"a key", "[0-9a-f]{64}$"};

enum { FORM_TEXT, FORM_GRADESCOPE, FORM_AUTOLAB, FORM_COUNT };
static const struct form {
    const char *file;
    struct output_kind kind;
    void (*write)(const struct results *results, GString *out);
} form_table[FORM_COUNT] = {
    {"feedback.txt", {"feedback", "[^\n]*, \\d+ bit\nTraces: "}, feedback_as_text},
    {"gradescope.json",
     {"a Gradescope result", "\\{\n \"score\": [^\n]*\n \"output\": \".*bit\\\\nTraces: "},
     feedback_as_gradescope},
    {"autolab.json",
     {"an Autolab result", "\\{\"scores\": \\{\"Perf\": .*\"scoreboard\""},
     feedback_as_autolab},
};

int store_open_locks(const char *output, GError **error)
{
    const char *path = path_join(output, ".lock");
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0)
        file_cannot_write(path, error);
    return fd;
}

/* Each locks one byte, chosen by its name. A file system without locks leaves graders to race. */
void store_lock(int locks, const struct submission *submission)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_MD5, submission->name, -1);
    hash[15] = '\0';
    struct flock lock = {.l_type = F_WRLCK, .l_start = strtol(hash, NULL, 16), .l_len = 1};
    while (fcntl(locks, F_OFD_SETLKW, &lock) != 0 && errno == EINTR)
        ;
}

void store_unlock_all(int locks) { fcntl(locks, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK}); }

static const char *file_in(const struct submission *submission, const char *name)
{
    return path_join(submission->folder, name);
}

static const char *private_results(const struct submission *submission)
{
    return path_join(submission->private_folder, "results.json");
}

static const char *copy_of(const struct submission *submission, const char *name)
{
    return path_join(submission->folder, "source", name);
}

/* Release 0.1 kept no list. All the sources in a folder that it finished are its copies. */
static GPtrArray *list_copies(const struct submission *submission)
{
    GPtrArray *copies = g_ptr_array_new();
    g_autoptr(GString) list = file_read(file_in(submission, COPIED));
    g_autoptr(GPtrArray) names = folder_list(file_in(submission, "source"), NULL);
    bool was_graded =
        output_is_ours(file_in(submission, "results.json"), &results_file) &&
        output_is_ours(file_in(submission, "feedback.txt"), &form_table[FORM_TEXT].kind);
    for (guint i = 0; names && i < names->len; i++) {
        const char *name = names->pdata[i];
        if (list ? strstr(list->str, text_format("\n%s\n", name)) != NULL
                 : was_graded &&
                       g_regex_match_simple("\\.[ch]$", name, G_REGEX_CASELESS | G_REGEX_RAW, 0))
            list_add(copies, name);
    }
    return copies;
}

/* Nothing is lost by replacing a file with the same bytes. */
static bool may_copy(const struct submission *submission, const struct source_file *file,
                     GPtrArray *copies)
{
    const char *path = copy_of(submission, file->name);
    if (!g_file_test(path, G_FILE_TEST_EXISTS) || list_has(copies, file->name))
        return true;
    g_autoptr(GString) there = path_is_file(path) ? file_read(path) : NULL;
    return there && g_string_equal(there, file->bytes) && !path_is_same(path, file->path);
}

bool store_check(const struct submission *submission, GError **error)
{
    g_autoptr(GPtrArray) copies = list_copies(submission);
    list_each (const struct source_file, file, submission->files)
        if (!file->is_private && !may_copy(submission, file, copies))
            return fail(
                error,
                "%s is not a copy that bench made, so it is not overwritten; choose another output",
                copy_of(submission, file->name));
    for (const struct form *form = form_table; form < form_table + FORM_COUNT; form++)
        if (!output_check(file_in(submission, form->file), &form->kind, error))
            return false;
    return output_check(file_in(submission, "key"), &key_file, error) &&
           output_check(private_results(submission), &results_file, error) &&
           output_check(file_in(submission, "results.json"), &results_file, error);
}

struct results *store_recall(struct submission *submission)
{
    g_autoptr(GString) key = file_read(file_in(submission, "key"));
    if (!key || strcmp(key->str, submission->key) != 0)
        return NULL;
    const char *path = file_in(submission, "results.json");
    g_autoptr(Results) shown = results_read(path, NULL);
    if (shown)
        submission->results =
            results_read(hidden_is_in(shown) ? private_results(submission) : path, NULL);
    return submission->results ? g_steal_pointer(&shown) : NULL;
}

static bool write_list(const struct submission *submission, GError **error)
{
    g_autoptr(GString) list = g_string_new("\n");
    list_each (const struct source_file, file, submission->files)
        if (!file->is_private)
            g_string_append_printf(list, "%s\n", file->name);
    return file_replace(file_in(submission, COPIED), list->str, list->len, error);
}

static bool is_still_wanted(const struct submission *submission, const char *name)
{
    list_each (const struct source_file, file, submission->files)
        if (!file->is_private && strcmp(file->name, name) == 0)
            return true;
    return false;
}

bool store_begin(const struct submission *submission, GError **error)
{
    if (!folder_prepare_output(file_in(submission, "source"), error))
        return false;
    output_remove(file_in(submission, "key"), &key_file);
    g_autoptr(GPtrArray) copies = list_copies(submission);
    list_each (const char, name, copies)
        if (!is_still_wanted(submission, name))
            unlink(copy_of(submission, name));
    if (!write_list(submission, error))
        return false;
    list_each (const struct source_file, file, submission->files)
        if (!file->is_private && !file_replace(copy_of(submission, file->name), file->bytes->str,
                                               file->bytes->len, error))
            return false;
    return true;
}

static bool write_forms(const struct submission *submission, const struct results *shown,
                        struct forms forms, bool replaces, GError **error)
{
    const bool is_wanted[FORM_COUNT] = {true, forms.gradescope, forms.autolab};
    const struct entry *entry = submission->results->allocators->pdata[0];
    if ((forms.gradescope || forms.autolab) && entry->valid && !entry->perf_index)
        return fail(
            error, "%s is valid, but these traces give no perf index, and so no score to hand back",
            submission->name);
    for (int i = 0; i < FORM_COUNT; i++) {
        const struct form *form = &form_table[i];
        const char *path = file_in(submission, form->file);
        if (!is_wanted[i] && replaces)
            output_remove(path, &form->kind);
        if (!is_wanted[i] || (!replaces && path_is_file(path)))
            continue;
        g_autoptr(GString) text = g_string_new(NULL);
        form->write(shown, text);
        if (!output_write(path, &form->kind, text, error))
            return false;
    }
    return true;
}

bool store_add_forms(const struct submission *submission, const struct results *shown,
                     struct forms forms, GError **error)
{
    return write_forms(submission, shown, forms, false, error);
}

bool store_finish(const struct submission *submission, const struct results *shown,
                  struct forms forms, GError **error)
{
    g_autoptr(GString) key = g_string_new(submission->key);
    if (!hidden_is_in(shown))
        output_remove(private_results(submission), &results_file);
    else if (!folder_prepare_output(submission->private_folder, error) ||
             !save_json(submission->results, submission->private_folder, error))
        return false;
    return save_json(shown, submission->folder, error) &&
           write_forms(submission, shown, forms, true, error) &&
           output_write(file_in(submission, "key"), &key_file, key, error);
}

void store_withdraw(const struct submission *submission)
{
    for (const struct form *form = form_table; form < form_table + FORM_COUNT; form++)
        output_remove(file_in(submission, form->file), &form->kind);
    output_remove(file_in(submission, "results.json"), &results_file);
    output_remove(private_results(submission), &results_file);
}
