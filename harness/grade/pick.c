#include "grade/pick.h"
#include "grade/survey.h"
#include "plugin/compile.h"
#include "util/files.h"
#include "util/list.h"
#include <string.h>
#include <sys/stat.h>

enum { MAX_CANDIDATES = 500, SHOWN_FILES = 8 };

static const char *names_of(const GPtrArray *files)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    list_each (const struct found, file, files)
        if (names->len < SHOWN_FILES)
            list_add(names, text_format("%s%s", text_escaped(file->shown),
                                        file->is_link ? " (links are not followed)" : ""));
    guint more = files->len - names->len;
    return text_format("%s%s", text_join(names, ", "),
                       more ? text_format(" and %u more", more) : "");
}

static bool supersedes(const struct found *one, const struct found *other)
{
    return found_is_later_copy(one, other) ||
           (one->order > other->order && !g_str_equal(one->archive, other->archive));
}

static bool beats(const struct found *one, const struct found *other)
{
    bool are_allocators = MIN(one->likeness, other->likeness) >= LIKE_ALLOCATOR;
    if (are_allocators && one->order == other->order && one->nesting != other->nesting)
        return one->nesting < other->nesting;
    if (one->likeness != other->likeness)
        return one->likeness > other->likeness;
    return supersedes(one, other) ||
           (g_str_equal(one->archive, other->archive) && one->depth < other->depth);
}

static GString *read_small(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_size <= SUBMISSION_MAX_BYTES ? file_read(path)
                                                                              : NULL;
}

static bool have_same_bytes(const struct found *one, const struct found *other)
{
    g_autoptr(GString) these = read_small(one->path), those = read_small(other->path);
    return these && those && g_string_equal(these, those);
}

/* Those that no other beats. A mere copy of the first is left out. */
static GPtrArray *find_best(const GPtrArray *candidates)
{
    GPtrArray *best = g_ptr_array_new();
    list_each (const struct found, file, candidates) {
        bool is_beaten = false;
        list_each (const struct found, other, candidates)
            is_beaten = is_beaten || beats(other, file);
        if (!is_beaten && !(best->len && have_same_bytes(best->pdata[0], file)))
            list_add(best, file);
    }
    return best;
}

static const struct found *pick_allocator(struct submission *submission, const GPtrArray *files)
{
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    list_each (const struct found, file, files)
        list_add(candidates, file->likeness ? file : NULL);
    g_autoptr(GPtrArray) best =
        candidates->len <= MAX_CANDIDATES ? find_best(candidates) : g_ptr_array_new();
    if (best->len == 1)
        return best->pdata[0];
    if (candidates->len)
        submission_refuse(
            submission,
            text_format("the latest allocator cannot be told among %s; hand in one mm.c",
                        names_of(best->len ? best : candidates)));
    else if (files->len)
        submission_refuse(
            submission,
            text_format("there is no mm.c or other C file, only %s; hand in mm.c, by itself or in "
                        "a zip or tar",
                        names_of(files)));
    else
        submission_refuse(submission, "it is empty; hand in mm.c");
    return NULL;
}

static bool is_outdated(const struct found *file, const GPtrArray *files)
{
    list_each (const struct found, other, files)
        if (found_is_later_copy(other, file))
            return true;
    return false;
}

/* So that no other version goes unmentioned. */
static void mention_others(struct handin *handin, const struct found *used, const GPtrArray *files)
{
    g_autoptr(GPtrArray) unused = g_ptr_array_new();
    list_each (const struct found, file, files) {
        bool is_unopened = file->name.type == FILE_ARCHIVE && !file->is_opened;
        if (file == used || (file->likeness < LIKE_ALLOCATOR && !is_unopened))
            continue;
        if (!file->is_in_work_tree && (supersedes(used, file) || is_outdated(file, files)))
            texts_add(handin->supersedes, text_escaped(file->shown));
        else
            list_add(unused, file);
    }
    if (unused->len)
        texts_add(handin->notes, text_format("not used: %s", names_of(unused)));
}

static void add_own(struct submission *submission, const struct found *file, const char *name)
{
    list_each (const struct source_file, other, submission->own)
        if (g_str_equal(other->name, name))
            return;
    struct source_file own = {.name = text_intern(name), .path = text_intern(file->path)};
    list_add(submission->own, g_memdup2(&own, sizeof own));
}

/* The latest list-2.h is also the list.h that the allocator includes. */
static void add_neighbours(struct submission *submission, const struct found *used,
                           const GPtrArray *files)
{
    g_autoptr(GPtrArray) beside = g_ptr_array_new();
    list_each (const struct found, file, files)
        if ((file->name.type == FILE_SOURCE || file->name.type == FILE_HEADER) && file != used &&
            g_str_equal(file->folder, used->folder) && !compile_is_drivers(file->name.plain) &&
            file->likeness != LIKE_MM_C && beside->len <= SUBMISSION_MAX_FILES)
            list_add(beside, file);
    list_each (const struct found, file, beside)
        if (!file->is_in_work_tree && !is_outdated(file, beside) &&
            !compile_is_drivers(file->name.original))
            add_own(submission, file, file->name.original);
    list_each (const struct found, file, beside)
        add_own(submission, file, file->name.plain);
}

void pick_files(struct submission *submission, struct scratch *scratch)
{
    g_autoptr(GPtrArray) files = survey_uploads(submission, scratch);
    const struct found *used = submission->problem ? NULL : pick_allocator(submission, files);
    const struct upload *last = submission->uploads->pdata[submission->uploads->len - 1];
    submission->handin->file = text_intern(text_escaped(used ? used->shown : last->shown));
    if (!used)
        return;
    mention_others(submission->handin, used, files);
    add_own(submission, used, "mm.c");
    add_neighbours(submission, used, files);
}
