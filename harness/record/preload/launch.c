/* launch.c - notes each program that is started, so that `bench` can name those that never opened
 * a channel, and each that ends. It writes to shared memory alone, which is safe after vfork. */
#include "record/preload/emit.h"
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct {
    __typeof__(execve) *execve, *execvpe;
    __typeof__(fexecve) *fexecve;
    __typeof__(_exit) *_exit;
    __typeof__(posix_spawn) *posix_spawn, *posix_spawnp;
} next;

/* Ahead of time, since dlsym is not safe after a fork. Another library's constructor may be
 * earlier. */
static __attribute__((constructor)) void find_next(void)
{
    if (next.posix_spawnp)
        return;
    FIND(_exit), FIND(execve), FIND(execvpe), FIND(fexecve), FIND(posix_spawn), FIND(posix_spawnp);
}

/* The entry counts once it has a pid. Past the limit, entries go unread. */
static struct launch *begin(const char *program, pid_t pid)
{
    static struct launch unread;
    find_next();
    struct directory *directory = emit_directory();
    uint32_t index = directory && program ? directory->launch_count++ : LAUNCH_LIMIT;
    if (index >= LAUNCH_LIMIT)
        return &unread;
    struct launch *launch = &directory->launches[index];
    launch->first_channel = directory->channel_count;
    strncpy(launch->name, basename(program), sizeof launch->name - 1);
    launch->pid = pid;
    return launch;
}

static struct launch *begin_exec(const char *program)
{
    emit_farewell();
    return begin(program, getpid());
}

static int withdraw(struct launch *launch, int status)
{
    launch->pid = 0;
    return status;
}

static int confirm(struct launch *launch, int status, const pid_t *child, pid_t *pid)
{
    if (status == 0)
        launch->pid = *child;
    if (status == 0 && pid)
        *pid = *child;
    return status;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
EXPORT int execve(const char *path, char *const argv[], char *const envp[])
{
    struct launch *launch = begin_exec(path);
    return withdraw(launch, next.execve(path, argv, envp));
}

EXPORT int execvpe(const char *file, char *const argv[], char *const envp[])
{
    struct launch *launch = begin_exec(file);
    return withdraw(launch, next.execvpe(file, argv, envp));
}

EXPORT int fexecve(int fd, char *const argv[], char *const envp[])
{
    struct launch *launch = begin_exec(argv[0]);
    return withdraw(launch, next.fexecve(fd, argv, envp));
}

EXPORT int execv(const char *path, char *const argv[]) { return execve(path, argv, environ); }
EXPORT int execvp(const char *file, char *const argv[]) { return execvpe(file, argv, environ); }

static int exec_list(__typeof__(execve) *exec, const char *program, const char *first, va_list rest,
                     bool has_environment)
{
    va_list copy;
    va_copy(copy, rest);
    size_t count = 1;
    while (va_arg(copy, char *))
        count++;
    va_end(copy);
    char *argv[count + 1];
    for (size_t i = 0; i <= count; i++)
        argv[i] = i ? va_arg(rest, char *) : (char *)first;
    return exec(program, argv, has_environment ? va_arg(rest, char **) : environ);
}

#define DEFINE_EXEC_LIST(name, exec, has_environment)                                              \
    EXPORT int name(const char *program, const char *first, ...)                                   \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int status = exec_list(exec, program, first, rest, has_environment);                       \
        va_end(rest);                                                                              \
        return status;                                                                             \
    }
DEFINE_EXEC_LIST(execl, execve, false)
DEFINE_EXEC_LIST(execle, execve, true)
DEFINE_EXEC_LIST(execlp, execvpe, false)

#define DEFINE_SPAWN(name)                                                                         \
    EXPORT int name(pid_t *pid, const char *program, const posix_spawn_file_actions_t *actions,    \
                    const posix_spawnattr_t *attributes, char *const argv[], char *const envp[])   \
    {                                                                                              \
        struct launch *launch = begin(program, 0);                                                 \
        pid_t child = 0;                                                                           \
        int status = next.name(&child, program, actions, attributes, argv, envp);                  \
        return confirm(launch, status, &child, pid);                                               \
    }
DEFINE_SPAWN(posix_spawn)
DEFINE_SPAWN(posix_spawnp)

EXPORT void _exit(int status)
{
    find_next();
    emit_farewell();
    next._exit(status);
    __builtin_unreachable();
}

EXPORT void _Exit(int status) { _exit(status); }
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static __attribute__((destructor)) void leave(void) { emit_farewell(); }
