#include "grade/roster.h"
#include "grade/file_name.h"
#include "grade/platform.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include "util/output.h"
#include <string.h>

enum { MAX_NAME_BYTES = 240 };

/* One file or folder of the class. */
struct listed {
    const char *name, *path;
    bool is_folder, is_labelled;
    struct label label;
};

struct listing {
    const char *folder;
    const char *title; /* the folder's name */
    GPtrArray *entries;
};

static bool is_ignored(const char *path, const char *const *ignored)
{
    for (; *ignored; ignored++)
        if (path_is_same(*ignored, path))
            return true;
    return false;
}

static bool is_paperwork(const struct listed *entry)
{
    return !entry->is_folder && !entry->is_labelled &&
           g_regex_match_simple(
               "^(readme(\\.(txt|md))?|makefile|index\\.html|.*\\.(csv|xlsx|ini|ya?ml))$",
               entry->name, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static bool list_entries(struct listing *listing, const char *const *ignored, GError **error)
{
    g_autoptr(GPtrArray) names = folder_list(listing->folder, error);
    g_ptr_array_set_size(listing->entries, 0);
    for (guint i = 0; names && i < names->len; i++) {
        struct listed entry = {.name = names->pdata[i],
                               .path = path_join(listing->folder, names->pdata[i])};
        entry.is_folder = path_is_folder(entry.path);
        if (file_name_is_litter(entry.name) || (entry.is_folder && is_ignored(entry.path, ignored)))
            continue;
        entry.is_labelled =
            platform_label(listing->title, entry.name, entry.is_folder, &entry.label);
        if (is_paperwork(&entry))
            note("%s is taken for no handin", text_escaped(entry.name));
        else
            list_add(listing->entries, g_memdup2(&entry, sizeof entry));
    }
    return names;
}

/* Whether the one folder of a download is the class, and not its one student. In an archive, that
 * is usual. */
static bool wraps_class(const struct listed *only, bool is_archived)
{
    if (!only->is_folder || only->is_labelled || g_file_test(only->path, G_FILE_TEST_IS_SYMLINK))
        return false;
    g_autoptr(GPtrArray) names = folder_list(only->path, NULL);
    bool has_label = false;
    for (guint i = 0; names && i < names->len; i++) {
        const char *name = names->pdata[i];
        if (g_ascii_strcasecmp(file_name_parse(name).original, "mm.c") == 0)
            return false;
        has_label |= platform_label(only->name, name, path_is_folder(path_join(only->path, name)),
                                    &(struct label){0});
    }
    return names && names->len && (has_label || is_archived);
}

/* An id may have underscores too. What all students' names share is the assignment's. */
static void mend_ids(const GPtrArray *entries)
{
    const char *shortest = NULL;
    list_each (const struct listed, entry, entries)
        if (entry->is_labelled && *entry->label.assignment &&
            (!shortest || strlen(entry->label.assignment) < strlen(shortest)))
            shortest = entry->label.assignment;
    const char *start = text_format("%s_", shortest ? shortest : "");
    list_each (struct listed, entry, entries) {
        struct label *label = &entry->label;
        if (entry->is_labelled && g_str_has_prefix(label->assignment, start))
            label->name = label->id =
                text_format("%s_%s", label->assignment + strlen(start), label->id);
    }
}

static const char *name_of(const struct listed *entry)
{
    if (entry->is_labelled)
        return entry->label.name;
    return entry->is_folder ? entry->name : file_name_parse(entry->name).bare;
}

static void add_upload(struct submission *submission, const struct listed *entry,
                       GHashTable *troubles)
{
    const struct label *label = entry->is_labelled ? &entry->label : NULL;
    struct upload upload = {
        .path = text_intern(entry->path),
        .shown = text_intern(entry->name),
        .name = text_intern(label ? label->file : entry->name),
        .attempt = text_intern(label ? label->attempt : ""),
        .order = label ? label->order : 0,
        .trouble = troubles ? text_intern(g_hash_table_lookup(troubles, entry->path)) : NULL};
    list_add(submission->uploads, g_memdup2(&upload, sizeof upload));
    if (label && label->is_late && !submission->handin->notes->len)
        texts_add(submission->handin->notes, "marked late");
}

static GPtrArray *group_entries(const GPtrArray *entries, GHashTable *troubles)
{
    GPtrArray *submissions = g_ptr_array_new_with_free_func((GDestroyNotify)submission_free);
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    list_each (const struct listed, entry, entries) {
        const char *key = entry->is_labelled ? entry->label.key : entry->name;
        struct submission *submission = g_hash_table_lookup(by_key, key);
        if (!submission) {
            submission = submission_new(text_escaped(name_of(entry)));
            if (entry->is_labelled)
                submission->handin->id = text_intern(text_escaped(entry->label.id));
            g_hash_table_insert(by_key, (void *)key, submission);
            list_add(submissions, submission);
        }
        add_upload(submission, entry, troubles);
    }
    return submissions;
}

/* Namesakes are told apart by their ids, and an ann.zip from an ann.c by its ending. */
static const char *longer_name(const struct submission *submission)
{
    const struct upload *first = submission->uploads->pdata[0];
    if (submission->handin->id)
        return text_format("%s (%s)", submission->name, submission->handin->id);
    bool is_plain = path_is_folder(first->path) || g_str_has_suffix(first->name, ".c");
    return is_plain ? submission->name : text_escaped(first->name);
}

static const char *folder_name(const char *name)
{
    if (strlen(name) <= MAX_NAME_BYTES && *name != '.')
        return name;
    return text_format("_%.200s-%.16s", name,
                       text_take(g_compute_checksum_for_string(G_CHECKSUM_MD5, name, -1)));
}

static void settle_names(const GPtrArray *submissions, const char *output)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal),
                          shared = g_hash_table_new(g_str_hash, g_str_equal),
                          taken = g_hash_table_new(g_str_hash, g_str_equal);
    list_each (const struct submission, submission, submissions)
        if (!g_hash_table_add(seen, (void *)submission->name))
            g_hash_table_add(shared, (void *)submission->name);
    list_each (struct submission, submission, submissions) {
        bool is_shared = g_hash_table_contains(shared, submission->name);
        submission->name =
            text_distinct(taken, is_shared ? longer_name(submission) : submission->name);
        submission_place(submission, output, folder_name(submission->name));
    }
}

static GPtrArray *find_one(const struct download *download)
{
    GPtrArray *submissions = g_ptr_array_new_with_free_func((GDestroyNotify)submission_free);
    struct submission *submission = submission_new("submission");
    const char *name = path_is_folder(download->path) ? "" : path_base(download->path);
    add_upload(submission, &(struct listed){.name = name, .path = path_absolute(download->path)},
               NULL);
    submission_place(submission, download->output, submission->name);
    list_add(submissions, submission);
    return submissions;
}

static GPtrArray *find_class(const struct download *download, const struct unpacked *unpacked,
                             GError **error)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    const char *title = path_base(path_absolute(download->path));
    struct listing listing = {unpacked->folder ? unpacked->folder : download->path,
                              unpacked->folder ? file_name_parse(title).bare : title, entries};
    while (list_entries(&listing, download->ignored, error) && entries->len == 1 &&
           wraps_class(entries->pdata[0], unpacked->folder)) {
        listing.folder = ((const struct listed *)entries->pdata[0])->path;
        listing.title = path_base(listing.folder);
    }
    if (!entries->len) {
        if (!*error)
            error_set(error, "%s has no handin; name the folder or archive that holds them",
                      download->path);
        return NULL;
    }
    mend_ids(entries);
    GPtrArray *submissions = group_entries(entries, unpacked->troubles);
    settle_names(submissions, download->output);
    return submissions;
}

GPtrArray *roster_find(const struct download *download, struct scratch *scratch, GError **error)
{
    TEXT_SCOPE;
    output_spare(download->path);
    if (download->is_one && g_file_test(download->path, G_FILE_TEST_EXISTS))
        return find_one(download);
    g_auto(Unpacked) unpacked = {0};
    if (path_is_file(download->path))
        unpacked = scratch_unpack(scratch, download->path, ARCHIVE_OF_CLASS);
    if (!unpacked.failure)
        return find_class(download, &unpacked, error);
    error_set(error, "%s %s; give a folder, a zip or a tar of the class, or pass --one",
              download->path, unpacked.failure);
    return NULL;
}
