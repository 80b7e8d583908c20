#include "grade/submission.h"
#include "plugin/cache.h"
#include "plugin/compile.h"
#include "plugin/layout.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include "util/output.h"
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

static void free_file(void *data)
{
    struct source_file *file = data;
    g_string_free(file->bytes, TRUE);
    g_free(file);
}

struct submission *submission_new(const char *name)
{
    struct submission submission = {.name = text_intern(name),
                                    .uploads = g_ptr_array_new_with_free_func(g_free),
                                    .own = g_ptr_array_new_with_free_func(g_free),
                                    .handin = schema_new(&handin_schema)};
    submission.handin->supersedes = texts_new();
    submission.handin->notes = texts_new();
    return g_memdup2(&submission, sizeof submission);
}

void submission_free(struct submission *submission)
{
    g_clear_pointer(&submission->files, g_ptr_array_unref);
    g_ptr_array_unref(submission->uploads);
    g_ptr_array_unref(submission->own);
    schema_free(&handin_schema, submission->handin);
    results_free(submission->results);
    g_free(submission->problem);
    g_free(submission);
}

void submission_place(struct submission *submission, const char *output, const char *folder_name)
{
    submission->folder = text_intern(path_join(output, "submissions", folder_name));
    submission->private_folder = text_intern(path_join(output, "hidden", folder_name));
}

void submission_refuse(struct submission *submission, const char *problem)
{
    if (!submission->problem)
        submission->problem = g_strdup(problem);
}

static const struct source_file *find_file(const struct submission *submission, const char *name)
{
    list_each (const struct source_file, file, submission->files)
        if (strcmp(file->name, name) == 0)
            return file;
    return NULL;
}

static void add_file(struct submission *submission, const char *path, const char *name,
                     bool is_private)
{
    gsize total = 0;
    list_each (const struct source_file, file, submission->files)
        total += file->bytes->len;
    struct stat status;
    struct source_file file = {
        .name = text_intern(name), .path = text_intern(path), .is_private = is_private};
    output_spare(path);
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        submission_refuse(submission, text_format("%s is not a file", text_name(name)));
    else if (total + (gsize)status.st_size > SUBMISSION_MAX_BYTES ||
             submission->files->len == SUBMISSION_MAX_FILES)
        submission_refuse(submission, "its sources are over the limit of 256 files and 8 MiB");
    else if (!(file.bytes = file_read(path)))
        submission_refuse(submission, text_format("%s cannot be read", text_name(name)));
    else
        list_add(submission->files, g_memdup2(&file, sizeof file));
}

/* NULL if none of its folders has a file of that name. */
static const char *find_in_lab(const struct lab *lab, const char *name)
{
    g_autoptr(GPtrArray) folders = lab_header_folders(lab);
    list_each (const char, folder, folders)
        if (path_is_file(path_join(folder, name)))
            return path_join(folder, name);
    return NULL;
}

static void add_from_lab(struct submission *submission, const char *path, bool is_private)
{
    if (path && !find_file(submission, path_base(path)))
        add_file(submission, path, path_base(path), is_private);
}

/* Adds the lab's headers that the files from `first` on include, and those that these include. */
static void add_included(struct submission *submission, guint first, const struct lab *lab,
                         bool is_private)
{
    for (guint i = first; i < submission->files->len; i++) {
        g_autoptr(GPtrArray) names =
            layout_includes(((const struct source_file *)submission->files->pdata[i])->bytes);
        list_each (const char, name, names)
            if (g_regex_match_simple("^[^/]+\\.[hH]$", name, G_REGEX_RAW, 0))
                add_from_lab(submission, find_in_lab(lab, name), is_private);
    }
}

/* Every student has the driver's own headers already. Any other may be a solution's. */
static void add_drivers_headers(struct submission *submission, const struct lab *lab)
{
    static const char *const names[] = {"config.h", "memlib.h", "mm.h"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        add_from_lab(submission, find_in_lab(lab, names[i]), false);
    add_included(submission, 0, lab, false);
}

/* Those that its Makefile builds, and the list.c of each list.h that is used. */
static void add_helpers(struct submission *submission, guint first_own, const struct lab *lab)
{
    g_autoptr(GPtrArray) helpers = text_split_lines(lab->helpers);
    list_each (const char, path, helpers)
        add_from_lab(submission, path, true);
    for (guint done = 0, count; done < (count = submission->files->len); done = count) {
        add_included(submission, MAX(done, first_own), lab, true);
        for (guint i = done; i < count; i++) {
            const char *name = ((const struct source_file *)submission->files->pdata[i])->name;
            const char *source = text_format("%.*s.c", (int)strlen(name) - 2, name);
            if (g_str_has_suffix(name, ".h") && !compile_is_drivers(source))
                add_from_lab(submission, find_in_lab(lab, source), true);
        }
    }
}

/* What it takes to build and check the copy as it was graded, and no more of the course's file. */
static void add_course_file(struct submission *submission, const struct lab *lab)
{
    const struct scoring *scoring = &lab->edition.scoring;
    g_autoptr(GPtrArray) flags = text_split_lines(lab->flags);
    GString *text = g_string_new(NULL);
    g_string_printf(
        text, "edition = %s\nalignment = %" PRId64 "\nheap_limit = %" PRId64 "\nflags =%s",
        scoring->name, scoring->alignment, scoring->heap_limit, lab->flags ? "" : " -O2");
    list_each (const char, flag, flags)
        if (!g_str_has_prefix(flag, "-I"))
            g_string_append_printf(text, " %s", text_shell_word(flag));
    g_string_append(text, lab->bits == 32 ? " -m32\n" : "\n");
    struct source_file file = {.name = COURSE_FILE, .path = "", .bytes = text};
    list_add(submission->files, g_memdup2(&file, sizeof file));
}

/* The lab's header wins over a submission's of the same name. */
static void add_own(struct submission *submission, const struct lab *lab)
{
    list_each (const struct source_file, file, submission->own)
        if (!submission->problem &&
            !(g_str_has_suffix(file->name, ".h") && find_in_lab(lab, file->name)))
            add_file(submission, file->path, file->name, false);
}

/* A config.h may well list every trace. */
static void keep_hidden_names(struct submission *submission, const struct lab *lab)
{
    g_autoptr(GPtrArray) hidden = text_split_lines(lab->hidden_traces);
    list_each (struct source_file, file, submission->files)
        list_each (const char, name, hidden)
            file->is_private |= strstr(file->bytes->str, path_base(name)) != NULL;
}

static const char *hash_files(const struct submission *submission, const char *terms)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(sum, (const guchar *)terms, -1);
    list_each (const struct source_file, file, submission->files) {
        g_checksum_update(
            sum, (const guchar *)text_format("/%s/%zu/", file->name, file->bytes->len), -1);
        g_checksum_update(sum, (const guchar *)file->bytes->str, (gssize)file->bytes->len);
    }
    return text_intern(g_checksum_get_string(sum));
}

void submission_read(struct submission *submission, const struct lab *lab, const char *terms)
{
    submission->files = g_ptr_array_new_with_free_func(free_file);
    add_drivers_headers(submission, lab);
    keep_hidden_names(submission, lab);
    if (lab->flags || lab->course)
        add_course_file(submission, lab);
    guint first_own = submission->files->len;
    add_own(submission, lab);
    add_helpers(submission, first_own, lab);
    submission->handin->problem = text_intern(submission->problem);
    const char *handin = text_take(schema_write(&handin_schema, submission->handin, "."));
    submission->key = hash_files(submission, text_format("%s %s", terms, handin));
}

const char *submission_stage(const struct submission *submission, GError **error)
{
    const char *folder = cache_folder(path_join("handins", hash_files(submission, "")), error);
    if (!folder)
        return NULL;
    list_each (const struct source_file, file, submission->files)
        if (!cache_keep(path_join(folder, file->name), file->bytes->str, file->bytes->len, error))
            return NULL;
    return path_join(folder, "mm.c");
}

const char *submission_hide_private(const struct submission *submission, const char *message)
{
    list_each (const struct source_file, file, submission->files) {
        if (!file->is_private || !strstr(message, file->name))
            continue;
        return text_format(
            "The compiler's message quotes the course's %s, so it is not shown. Build "
            "your files with your own copy of the lab to see it.",
            text_name(file->name));
    }
    return message;
}
