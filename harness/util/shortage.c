#include "util/shortage.h"
#include "util/error.h"
#include "util/text.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

enum { ROOMY_BYTES = 64 << 20 };

static const struct limit {
    int number;
    unsigned resource;
    char option;
    unsigned unit;       /* of that option, in bash */
    rlim_t no_hindrance; /* a limit this high has stopped nothing */
} limits[] = {
    {ENOMEM, RLIMIT_AS, 'v', 1024, RLIM_INFINITY},
    {ENOMEM, RLIMIT_DATA, 'd', 1024, RLIM_INFINITY},
    {EFBIG, RLIMIT_FSIZE, 'f', 1024, RLIM_INFINITY},
    {EMFILE, RLIMIT_NOFILE, 'n', 1, 1 << 20},
    {EAGAIN, RLIMIT_NPROC, 'u', 1, 1 << 12},
    {ETIME, RLIMIT_CPU, 't', 1, RLIM_INFINITY},
};

/* The limit behind an errno, or NULL if none is set. */
static const struct limit *find_limit(int number, unsigned long long *value)
{
    for (const struct limit *limit = limits; limit < limits + G_N_ELEMENTS(limits); limit++) {
        struct rlimit now;
        if (limit->number == number && getrlimit(limit->resource, &now) == 0 &&
            now.rlim_cur < limit->no_hindrance) {
            *value = now.rlim_cur / limit->unit;
            return limit;
        }
    }
    return NULL;
}

static bool is_disk(int number) { return number == ENOSPC || number == EDQUOT; }

/* Allocates nothing, since memory may be what is short. False if the errno is no shortage. */
static bool advise(int number, char *advice, size_t bytes)
{
    unsigned long long value = 0;
    const struct limit *limit = find_limit(number, &value);
    if (limit)
        snprintf(advice, bytes, "raise `ulimit -%c`, which is %llu", limit->option, value);
    else if (is_disk(number))
        snprintf(advice, bytes, "the disk is full: make room on it");
    else if (number == ENOMEM || number == EAGAIN || number == ENFILE || number == EMFILE)
        snprintf(advice, bytes, "the machine is short of it: stop other programs");
    else
        return false;
    return true;
}

const char *shortage_explain(int number, const char *remedy)
{
    char advice[80];
    if (advise(number, advice, sizeof advice))
        remedy = advice;
    return remedy ? text_format("%s; %s", g_strerror(number), remedy) : g_strerror(number);
}

void shortage_exit_on(int number, const char *what)
{
    char advice[80];
    if (advise(number, advice, sizeof advice) || number == EIO)
        fatal(what, shortage_explain(number, NULL));
}

/* Asks for the room itself, so that a quota counts too. */
static bool has_room(const char *folder)
{
    g_autofree char *probe = g_build_filename(folder, ".bench-XXXXXX", NULL);
    int fd = g_mkstemp(probe);
    if (fd < 0)
        return !is_disk(errno);
    unlink(probe);
    int number = posix_fallocate(fd, 0, ROOMY_BYTES);
    close(fd);
    return !is_disk(number);
}

bool shortage_is_likely(int number, const char *folder)
{
    unsigned long long value = 0;
    return is_disk(number) ? !has_room(folder) || !has_room(g_get_tmp_dir())
                           : find_limit(number, &value) != NULL;
}

int shortage_named_in(const char *complaint, const char *folder)
{
    static const struct {
        int number;
        const char *words;
    } symptoms[] = {
        {ENOSPC, "No space left on device|Disk quota exceeded"},
        {EFBIG, "File too large|File size limit exceeded"},
        {EMFILE, "Too many open files|Error 24"},
        {EAGAIN, "Resource temporarily unavailable"},
        {ENOMEM, "Cannot allocate memory|memory exhausted|out of memory|failed to map segment|"
                 "cannot map zero-fill|Segmentation fault|bad_alloc|^$"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(symptoms); i++)
        if (g_regex_match_simple(symptoms[i].words, complaint, G_REGEX_RAW | G_REGEX_CASELESS, 0) &&
            shortage_is_likely(symptoms[i].number, folder))
            return symptoms[i].number;
    return 0;
}

/* GLib's only fatal error that is no bug of ours is an allocation that failed. */
static void on_glib_error(const char *domain, GLogLevelFlags level, const char *message, void *data)
{
    char advice[80];
    if (errno != ENOMEM || !advise(errno, advice, sizeof advice)) {
        g_log_default_handler(domain, level, message, data);
        return;
    }
    fprintf(stderr, "bench: out of memory; %s\n", advice);
    _exit(STATUS_USAGE);
}

/* Unlike SIG_IGN, a handler does not pass to the programs that we start. */
static void carry_on(int number) { (void)number; }

static struct rlimit users_files;

void shortage_watch(void)
{
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_glib_error, NULL);
    signal(SIGXFSZ, carry_on);
    getrlimit(RLIMIT_NOFILE, &users_files);
    struct rlimit files = users_files; /* every loaded trace holds one */
    files.rlim_cur = CLAMP(16384, files.rlim_cur, files.rlim_max);
    setrlimit(RLIMIT_NOFILE, &files);
}

void shortage_restore_limits(void) { setrlimit(RLIMIT_NOFILE, &users_files); }
