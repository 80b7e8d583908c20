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

enum { MAX_BYTES = 8 << 20, MAX_FILES = 256, MAX_DEPTH = 3 };

static void free_file(void *data)
{
    struct source_file *file = data;
    g_string_free(file->bytes, TRUE);
    g_free(file);
}

static void free_submission(void *data)
{
    struct submission *submission = data;
    g_clear_pointer(&submission->files, g_ptr_array_unref);
    results_free(submission->results);
    g_free(submission->problem);
    g_free(submission);
}

static void set_problem(struct submission *submission, const char *problem)
{
    g_free(submission->problem);
    submission->problem = g_strdup(problem);
}

static bool has_ending(const char *name, const char *ending)
{
    size_t length = strlen(name), tail = strlen(ending);
    return length > tail && g_ascii_strcasecmp(name + length - tail, ending) == 0;
}

static bool is_ignored(const char *path, const char *const *ignored)
{
    for (; *ignored; ignored++)
        if (path_is_same(*ignored, path))
            return true;
    return false;
}

GPtrArray *submissions_find(const char *folder, const char *output, const char *const *ignored,
                            GError **error)
{
    g_autoptr(GPtrArray) names = folder_list(folder, error);
    g_autoptr(GPtrArray) submissions = g_ptr_array_new_with_free_func(free_submission);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    if (!names)
        return NULL;
    list_each (const char, entry, names) {
        const char *path = path_join(folder, entry);
        bool is_folder = path_is_folder(path);
        if (is_folder ? is_ignored(path, ignored) : !has_ending(entry, ".c"))
            continue;
        struct submission *submission = g_new0(struct submission, 1);
        int length = (int)strlen(entry) - (is_folder ? 0 : 2);
        submission->name = text_distinct(taken, text_name(text_format("%.*s", length, entry)));
        submission->path = path;
        /* A name grows when its odd bytes are replaced, and a file's name has a limit. */
        const char *own = strlen(submission->name) < 250 ? submission->name : entry;
        submission->folder = path_join(output, "submissions", own);
        list_add(submissions, submission);
    }
    if (submissions->len)
        return g_steal_pointer(&submissions);
    error_set(error,
              "%s has no subfolder and no .c file; name the folder that holds the submissions",
              folder);
    return NULL;
}

/* A link could lead to a neighbour's work. */
static mode_t kind_of(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 ? status.st_mode & S_IFMT : 0;
}

/* Collects the files that match, at the least depth that has any. */
static void search(const char *folder, bool (*matches)(const char *name), GPtrArray *found)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    list_add(folders, folder);
    for (guint depth = 0, first = 0; depth <= MAX_DEPTH && !found->len; depth++)
        for (guint end = folders->len; first < end; first++) {
            g_autoptr(GPtrArray) names = folder_list(folders->pdata[first], NULL);
            for (guint i = 0; names && i < names->len; i++) {
                const char *path = path_join(folders->pdata[first], names->pdata[i]);
                if (kind_of(path) == S_IFDIR)
                    list_add(folders, path);
                else if (kind_of(path) == S_IFREG && matches(names->pdata[i]))
                    list_add(found, path);
            }
        }
}

static bool is_mm(const char *name) { return g_ascii_strcasecmp(name, "mm.c") == 0; }
static bool is_own_source(const char *name)
{
    return has_ending(name, ".c") && !compile_is_drivers(name);
}

static const char *find_main_file(struct submission *submission)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    search(submission->path, is_mm, found);
    if (!found->len)
        search(submission->path, is_own_source, found);
    if (found->len == 1)
        return found->pdata[0];
    set_problem(submission,
                found->len ? "there are several files that could be the allocator; hand in one mm.c"
                           : "there is no mm.c (a link does not count)");
    return NULL;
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
        set_problem(submission, text_format("%s is not a file", text_name(name)));
    else if (total + (gsize)status.st_size > MAX_BYTES || submission->files->len == MAX_FILES)
        set_problem(submission, "its sources are over the limit of 256 files and 8 MiB");
    else if (!(file.bytes = file_read(path)))
        set_problem(submission, text_format("%s cannot be read", text_name(name)));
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
    g_autoptr(GRegex) include = g_regex_new(
        "#\\s*include\\s*[\"<](?:\\./)?([^\">/\\n]+\\.[hH])[\">]", G_REGEX_RAW, 0, NULL);
    for (guint i = first; i < submission->files->len; i++) {
        const GString *text = ((const struct source_file *)submission->files->pdata[i])->bytes;
        g_autoptr(GMatchInfo) match = NULL;
        g_regex_match_full(include, text->str, (gssize)text->len, 0, 0, &match, NULL);
        for (; g_match_info_matches(match); g_match_info_next(match, NULL))
            add_from_lab(submission, find_in_lab(lab, text_take(g_match_info_fetch(match, 1))),
                         is_private);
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
            if (has_ending(name, ".h") && !compile_is_drivers(source))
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
static void add_neighbours(struct submission *submission, const char *folder, const struct lab *lab)
{
    g_autoptr(GPtrArray) names = folder_list(folder, NULL);
    for (guint i = 0; names && i < names->len; i++) {
        const char *name = names->pdata[i], *path = path_join(folder, name);
        bool is_own_header = has_ending(name, ".h") && !find_in_lab(lab, name);
        if ((is_own_header || has_ending(name, ".c")) && !compile_is_drivers(name) &&
            kind_of(path) == S_IFREG)
            add_file(submission, path, name, false);
    }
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
    set_problem(submission, NULL);
    mode_t kind = kind_of(submission->path);
    if (kind == S_IFLNK)
        set_problem(submission, "it is a link, and links are not followed");
    const char *source = kind == S_IFDIR ? find_main_file(submission) : submission->path;
    add_drivers_headers(submission, lab);
    if (lab->flags || lab->course)
        add_course_file(submission, lab);
    guint first_own = submission->files->len;
    if (!submission->problem)
        add_file(submission, source, "mm.c", false);
    if (!submission->problem && kind == S_IFDIR)
        add_neighbours(submission, path_folder(source), lab);
    add_helpers(submission, first_own, lab);
    submission->key = hash_files(
        submission, text_format("%s %s", terms, submission->problem ? submission->problem : ""));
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
