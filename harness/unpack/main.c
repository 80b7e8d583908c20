/* unpack - unpacks a zip or tar file into the current folder. grade/scratch.c spells its arguments:
 *
 *   unpack ARCHIVE WANTED ENTRIES BYTES WANTED_BYTES
 *
 * It makes folders and plain files, and nothing else. A file whose name does not match the regular
 * expression WANTED is left empty, and hidden files are left out. For each entry that cannot be
 * unpacked, it prints the path and the reason, each followed by a 0 byte. If the archive is damaged
 * or passes one of the three limits, it says so on stderr and fails. */
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <locale.h>
#include <regex.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_FILE_BYTES = 60 << 20, MAX_DEPTH = 32 };

struct budget {
    long long limit, used;
    const char *excess; /* a format for the limit */
    int shift;
};

struct job {
    struct archive *archive;
    regex_t wanted;
    struct budget entries, bytes, wanted_bytes;
};

static _Noreturn void give_up(const char *reason, const char *detail)
{
    fprintf(stderr, "%s (%s)\n", reason, detail ? detail : "for no known reason");
    exit(EXIT_FAILURE);
}

static void spend(struct budget *budget, long long amount)
{
    if (amount >= 0 && amount <= budget->limit - budget->used) {
        budget->used += amount;
        return;
    }
    fprintf(stderr, budget->excess, budget->limit >> budget->shift);
    exit(EXIT_FAILURE);
}

enum place { PLACE_INSIDE, PLACE_HIDDEN, PLACE_OUTSIDE, PLACE_TOO_DEEP };

/* Spells the name as a plain relative path. One that leads outside is cut off there. */
static enum place find_place(const char *name, char path[PATH_MAX])
{
    enum place place = *name == '/' && name[1] ? PLACE_OUTSIDE : PLACE_INSIDE;
    size_t used = 0, depth = 0;
    *path = '\0';
    for (size_t length; *(name += strspn(name, "/")); name += length) {
        length = strcspn(name, "/");
        bool climbs = length == 2 && strncmp(name, "..", 2) == 0;
        if (climbs && used)
            return PLACE_OUTSIDE;
        place = climbs ? PLACE_OUTSIDE : place;
        if (climbs || (length == 1 && *name == '.'))
            continue;
        if (place == PLACE_INSIDE && (*name == '.' || strncmp(name, "__MACOSX/", 9) == 0))
            return PLACE_HIDDEN;
        if (++depth > MAX_DEPTH || length > NAME_MAX || used + length > PATH_MAX / 2)
            return PLACE_TOO_DEEP;
        used += (size_t)sprintf(path + used, "%s%.*s", used ? "/" : "", (int)length, name);
    }
    return used || place != PLACE_INSIDE ? place : PLACE_HIDDEN;
}

static void make_parents(char *path)
{
    for (char *slash = path; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
}

/* The size in a zip's header may be a lie, so the bytes are counted as they come. */
static const char *copy_data(struct job *job, int fd)
{
    static char buffer[1 << 16];
    for (ssize_t total = 0, got; (got = archive_read_data(job->archive, buffer, sizeof buffer));) {
        if (got < 0)
            return "is damaged or has a password";
        if ((total += got) > MAX_FILE_BYTES)
            return "is over the limit of 60 MiB";
        spend(&job->wanted_bytes, got);
        for (ssize_t done = 0, written; done < got; done += written)
            if ((written = write(fd, buffer + done, (size_t)(got - done))) < 0)
                give_up("cannot be unpacked", strerror(errno));
    }
    return NULL;
}

static const char *fill_file(struct job *job, struct archive_entry *entry, const char *path, int fd)
{
    if (regexec(&job->wanted, path, 0, NULL, 0) != 0)
        return NULL;
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry))
        return "is a link, and links are not followed";
    return archive_entry_size(entry) > MAX_FILE_BYTES ? "is over the limit of 60 MiB"
                                                      : copy_data(job, fd);
}

/* Why the entry cannot be unpacked, or NULL. */
static const char *take_entry(struct job *job, struct archive_entry *entry, const char *name,
                              char path[PATH_MAX])
{
    enum place place = find_place(name, path);
    const char *target = archive_entry_hardlink(entry);
    /* That is how tar stores a file that was named twice. */
    if (place == PLACE_HIDDEN || (target && strcmp(target, name) == 0))
        return NULL;
    make_parents(path);
    bool is_folder = archive_entry_filetype(entry) == AE_IFDIR;
    int fd = is_folder ? mkdir(path, 0700) : open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
    const char *trouble = NULL;
    if (place != PLACE_INSIDE)
        trouble = place == PLACE_OUTSIDE ? "has a path that leads out of the archive"
                                         : "has a path that is too long";
    else if (fd >= 0)
        trouble = is_folder ? NULL : fill_file(job, entry, path, fd);
    else if (errno == ENOTDIR)
        trouble = "has a path that passes through a link or a file";
    else if (errno != EEXIST)
        give_up("cannot be unpacked", strerror(errno));
    else if (!is_folder && regexec(&job->wanted, path, 0, NULL, 0) == 0)
        trouble = "is in the archive twice";
    if (fd >= 0 && !is_folder)
        close(fd);
    return trouble;
}

static struct archive *open_archive(const char *path)
{
    struct archive *archive = archive_read_new();
    archive_read_support_format_zip(archive);
    archive_read_support_format_tar(archive);
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    if (archive_read_open_filename(archive, path, 1 << 16) != ARCHIVE_OK)
        give_up("is no zip or tar file", archive_error_string(archive));
    return archive;
}

int main(int argc, char **argv)
{
    if (argc != 6)
        give_up("unpack", "this program is started by `bench`");
    struct job job = {
        .entries = {strtoll(argv[3], NULL, 10), 0, "has over %lld files, the limit\n", 0},
        .bytes = {strtoll(argv[4], NULL, 10), 0, "expands to over %lld MiB, the limit\n", 20},
        .wanted_bytes = {strtoll(argv[5], NULL, 10), 0,
                         "has over %lld MiB of sources and archives, the limit\n", 20}};
    if (regcomp(&job.wanted, argv[2], REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
        give_up("unpack", "its pattern is wrong");
    setlocale(LC_CTYPE, "C.UTF-8"); /* libarchive gives names in the locale's encoding */
    job.archive = open_archive(argv[1]);
    struct archive_entry *entry = NULL;
    for (int status; (status = archive_read_next_header(job.archive, &entry)) != ARCHIVE_EOF;) {
        const char *name =
            status < ARCHIVE_WARN || status == ARCHIVE_RETRY ? NULL : archive_entry_pathname(entry);
        if (!name)
            give_up("is damaged", archive_error_string(job.archive));
        spend(&job.entries, 1);
        spend(&job.bytes, archive_entry_size(entry));
        char path[PATH_MAX];
        const char *trouble = take_entry(&job, entry, name, path);
        if (trouble)
            printf("%s%c%.300s %s%c", path, 0, name, trouble, 0);
    }
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
