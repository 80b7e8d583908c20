/* confine - takes rights away, and runs a program. util/sandbox.c spells its arguments:
 *
 *   confine worker|tool|long-tool [-s] [-l] [-r PATH]... [-w PATH]... -- PROGRAM ARGUMENT...
 *
 * -s is strict: the environment and all privileges go, and a filter that cannot be set is an error.
 * With -l, Landlock leaves it the paths to read and to write. Its messages begin with "confine: ".
 */
#include "confine/filter.h"
#include "confine/landlock.h"
#include <errno.h>
#include <linux/capability.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATUS_FAILED = 125 };

static void require(bool succeeded, const char *what)
{
    if (!succeeded) {
        fprintf(stderr, "confine: %s: %s\n", what, strerror(errno));
        _exit(STATUS_FAILED);
    }
}

/* Root keeps the right to pass through other users' folders, on the way to what it may read. */
static void drop_capabilities(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};
    require(syscall(SYS_capget, &header, sets) == 0, "capget");
    uint32_t kept = sets[0].permitted & 1u << CAP_DAC_READ_SEARCH;
    sets[0] = (struct __user_cap_data_struct){.effective = kept, .permitted = kept};
    sets[1] = (struct __user_cap_data_struct){0};
    require(syscall(SYS_capset, &header, sets) == 0, "capset");
}

/* A limit that the user has set lower stays. */
static void limit(unsigned resource, rlim_t most)
{
    struct rlimit now = {0};
    getrlimit(resource, &now);
    most = now.rlim_cur < most ? now.rlim_cur : most;
    require(setrlimit(resource, &(struct rlimit){most, most}) == 0, "setrlimit");
}

/* Returns in a child. This process waits, and then ends all that the child has started. */
static void supervise(void)
{
    sigset_t awaited, before;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGTERM);
    sigaddset(&awaited, SIGCHLD);
    sigprocmask(SIG_BLOCK, &awaited, &before);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    pid_t child = fork();
    require(child >= 0, "fork");
    setpgid(child, child);
    if (!child) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        sigprocmask(SIG_SETMASK, &before, NULL);
        return;
    }
    for (siginfo_t ended = {0}; !ended.si_pid && sigwaitinfo(&awaited, NULL) != SIGTERM;)
        waitid(P_PID, (id_t)child, &ended, WEXITED | WNOHANG | WNOWAIT);
    kill(-child, SIGKILL);
    int status = 0;
    waitpid(child, &status, 0);
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

static void limit_tool(bool is_long)
{
    limit(RLIMIT_AS, is_long ? RLIM_INFINITY : 2UL << 30);
    limit(RLIMIT_CPU, is_long ? 120 : 20);
    limit(RLIMIT_FSIZE, 64 << 20);
}

struct options {
    bool is_strict, uses_landlock;
    const char *scratch;
};

static struct options parse(int argc, char **argv)
{
    struct options options = {0};
    for (int option; (option = getopt(argc, argv, "+slr:w:")) != -1;) {
        options.is_strict |= option == 's';
        options.uses_landlock |= option == 'l';
        options.scratch = option == 'w' ? optarg : options.scratch;
        if (options.uses_landlock && (option == 'r' || option == 'w'))
            require(landlock_allow(optarg, option == 'w'), "Landlock");
    }
    return options;
}

int main(int argc, char **argv)
{
    errno = EINVAL;
    require(argc > 3, "this program is started by `bench`");
    bool is_worker = strcmp(argv[1], "worker") == 0, is_long = strcmp(argv[1], "long-tool") == 0;
    struct options options = parse(--argc, ++argv);
    setsid();
    if (is_worker) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    } else {
        supervise();
        limit_tool(is_long);
    }
    limit(RLIMIT_CORE, 0);
    if (options.is_strict) {
        require(clearenv() == 0 && setenv("PATH", "/usr/bin:/bin", 1) == 0 &&
                    (!options.scratch || setenv("TMPDIR", options.scratch, 1) == 0),
                "setenv");
        drop_capabilities();
        require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0, "prctl");
    }
    if (options.uses_landlock)
        require(landlock_allow("/dev/null", true) &&
                    (!is_long || landlock_allow("/dev/zero", true)) && landlock_enforce(),
                "Landlock");
    require((is_worker ? filter_worker() : filter_tool()) || !options.is_strict, "seccomp");
    execvp(argv[optind], argv + optind);
    require(false, argv[optind]);
}
