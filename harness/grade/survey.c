#include "grade/survey.h"
#include "plugin/compile.h"
#include "plugin/layout.h"
#include "util/files.h"
#include "util/list.h"
#include "util/output.h"
#include <string.h>
#include <sys/stat.h>

enum { MAX_DEPTH = 8, MAX_FOUND = 20000, MAX_NESTING = 3, MAX_ARCHIVES = 8 };

struct survey {
    struct submission *submission;
    struct scratch *scratch;
    GPtrArray *found;
};

static enum likeness likeness_of(const struct found *file, off_t bytes)
{
    if (file->name.type != FILE_SOURCE)
        return LIKE_NOTHING;
    if (g_ascii_strcasecmp(file->name.original, "mm.c") == 0)
        return LIKE_MM_C;
    if (compile_is_drivers(file->name.original) && file->depth)
        return LIKE_NOTHING;
    return bytes <= SUBMISSION_MAX_BYTES && layout_defines(file->path, "mm_init") ? LIKE_ALLOCATOR
                                                                                  : LIKE_SOURCE;
}

static bool is_work_tree(const char *folder)
{
    return layout_makefile(folder) || path_is_file(path_join(folder, "mdriver.c")) ||
           path_is_folder(path_join(folder, ".git"));
}

static void add_path(struct survey *survey, struct found file, const char *name);

static void add_folder(struct survey *survey, struct found folder)
{
    g_autoptr(GPtrArray) names = folder.depth < MAX_DEPTH ? folder_list(folder.path, NULL) : NULL;
    struct found file = folder;
    file.folder = folder.path;
    file.is_in_work_tree |= is_work_tree(path_absolute(folder.path));
    file.depth++;
    for (guint i = 0; names && i < names->len && survey->found->len < MAX_FOUND; i++) {
        file.path = path_join(folder.path, names->pdata[i]);
        file.shown = path_join(folder.shown, names->pdata[i]);
        if (!file_name_is_litter(names->pdata[i]))
            add_path(survey, file, names->pdata[i]);
    }
}

/* A link could lead to a neighbour's work. */
static void add_path(struct survey *survey, struct found file, const char *name)
{
    struct stat status = {0};
    lstat(file.path, &status);
    if (S_ISDIR(status.st_mode)) {
        add_folder(survey, file);
        return;
    }
    file.is_link = S_ISLNK(status.st_mode);
    file.name = file_name_parse(name);
    file.name.type = S_ISREG(status.st_mode) ? file.name.type : FILE_OTHER;
    file.likeness = likeness_of(&file, status.st_size);
    list_add(survey->found, g_memdup2(&file, sizeof file));
}

bool found_is_later_copy(const struct found *one, const struct found *other)
{
    if (!g_str_equal(one->folder, other->folder) ||
        g_ascii_strcasecmp(one->name.original, other->name.original) != 0)
        return false;
    if (one->order != other->order)
        return one->order > other->order;
    return one->is_in_work_tree ? one->name.version < 0 && other->name.version >= 0
                                : one->name.version > other->name.version;
}

/* An allocator that lies beside an archive wins, unless the archive is known to be later. */
static bool is_worth_opening(const struct survey *survey, const struct found *archive)
{
    if (archive->name.type != FILE_ARCHIVE)
        return false;
    list_each (const struct found, other, survey->found)
        if (found_is_later_copy(other, archive) ||
            (other->likeness >= LIKE_ALLOCATOR && other->order >= archive->order &&
             other->nesting <= archive->nesting))
            return false;
    return true;
}

static void open_archive(struct survey *survey, struct found *archive)
{
    const char *shown = text_escaped(archive->shown);
    archive->is_opened = true;
    output_spare(archive->path);
    g_auto(Unpacked) unpacked = scratch_unpack(survey->scratch, archive->path, ARCHIVE_OF_STUDENT);
    const char *trouble = g_hash_table_lookup(unpacked.troubles, unpacked.folder);
    if (unpacked.failure || trouble)
        submission_refuse(survey->submission, trouble
                                                  ? text_format("in %s, %s", shown, trouble)
                                                  : text_format("%s %s", shown, unpacked.failure));
    else
        add_folder(survey, (struct found){.path = unpacked.folder,
                                          .shown = archive->shown,
                                          .archive = archive->path,
                                          .nesting = archive->nesting + 1,
                                          .order = archive->order});
}

static void open_archives(struct survey *survey)
{
    for (guint i = 0, opened = 0; i < survey->found->len && !survey->submission->problem; i++) {
        struct found *archive = survey->found->pdata[i];
        if (!is_worth_opening(survey, archive))
            continue;
        if (archive->nesting == MAX_NESTING || opened++ == MAX_ARCHIVES)
            submission_refuse(survey->submission,
                              text_format("%s is over the limit of 8 archives, 3 deep",
                                          text_escaped(archive->shown)));
        else
            open_archive(survey, archive);
    }
}

static const char *last_attempt(const GPtrArray *uploads)
{
    const char *last = "";
    list_each (const struct upload, upload, uploads)
        last = strverscmp(upload->attempt, last) > 0 ? upload->attempt : last;
    return last;
}

GPtrArray *survey_uploads(struct submission *submission, struct scratch *scratch)
{
    struct survey survey = {submission, scratch, g_ptr_array_new_with_free_func(g_free)};
    const char *attempt = last_attempt(submission->uploads);
    list_each (const struct upload, upload, submission->uploads) {
        if (!g_str_equal(upload->attempt, attempt)) {
            if (*upload->name)
                texts_add(submission->handin->supersedes, text_escaped(upload->shown));
        } else if (upload->trouble) {
            submission_refuse(submission, upload->trouble);
        } else {
            add_path(&survey,
                     (struct found){.path = upload->path,
                                    .shown = upload->shown,
                                    .folder = "",
                                    .archive = "",
                                    .order = upload->order},
                     upload->name);
        }
    }
    open_archives(&survey);
    return survey.found;
}
