#include "confine/filter.h"
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

/* What the loader, the worker, printf and assert call, at either word size. */
static const char common_calls[] =
    "execve exit exit_group read pread64 write writev recvmsg close close_range dup2 dup3 access "
    "faccessat fstat fstat64 newfstatat fstatat64 statx mmap mmap2 mprotect munmap madvise brk "
    "arch_prctl set_thread_area set_tid_address set_robust_list rseq getrlimit ugetrlimit "
    "getrandom "
    "futex rt_sigaction rt_sigprocmask rt_sigreturn sigreturn sigaltstack getpid gettid "
    "clock_gettime clock_gettime64 gettimeofday time clock_nanosleep clock_nanosleep_time64 pause";

/* What compilers, make and shells add. Landlock judges each one that takes a path and changes it.
 */
static const char tool_calls[] =
    "fork vfork wait4 waitid pipe pipe2 dup lseek readv pwrite64 ftruncate fallocate stat lstat "
    "faccessat2 readlink readlinkat getdents getdents64 getcwd chdir fchdir umask unlink unlinkat "
    "rename renameat renameat2 mkdir mkdirat rmdir mremap msync poll ppoll select pselect6 "
    "nanosleep "
    "rt_sigsuspend alarm setitimer getuid geteuid getgid getegid getgroups getppid getpgrp uname "
    "sysinfo getrusage times statfs fstatfs sched_getaffinity sched_yield fadvise64 sendfile "
    "copy_file_range restart_syscall clock_getres";

struct filter {
    scmp_filter_ctx context;
    int status; /* the first failure, as a negative errno */
};

static void add(struct filter *filter, uint32_t action, const char *name,
                const struct scmp_arg_cmp *condition)
{
    int number = seccomp_syscall_resolve_name(name);
    if (!filter->status && number != __NR_SCMP_ERROR)
        filter->status =
            seccomp_rule_add_array(filter->context, action, number, condition != NULL, condition);
}

static void allow_if(struct filter *filter, const char *name, unsigned argument, uint64_t mask,
                     uint64_t value)
{
    add(filter, SCMP_ACT_ALLOW, name,
        &(struct scmp_arg_cmp){argument, SCMP_CMP_MASKED_EQ, mask, value});
}

static void allow_all(struct filter *filter, const char *names)
{
    for (const char *at = names; *at; at += *at == ' ') {
        char name[32] = "";
        size_t length = strcspn(at, " ");
        add(filter, SCMP_ACT_ALLOW, memcpy(name, at, length), NULL);
        at += length;
    }
}

static void allow_opening(struct filter *filter, uint64_t mask, uint64_t flags)
{
    allow_if(filter, "open", 1, mask, flags);
    allow_if(filter, "openat", 2, mask, flags);
}

static struct filter begin(void)
{
    struct filter filter = {seccomp_init(SCMP_ACT_ERRNO(EPERM)), 0};
    if (!filter.context)
        filter.status = -ENOMEM;
    return filter;
}

static bool finish(struct filter *filter)
{
    allow_all(filter, common_calls);
    /* O_TRUNC would empty a file even so. */
    allow_opening(filter, O_ACCMODE | O_TRUNC | O_CREAT, O_RDONLY);
    allow_if(filter, "prlimit64", 0, UINT32_MAX, 0);
    errno = -(filter->status ? filter->status : seccomp_load(filter->context));
    return !errno;
}

bool filter_worker(void)
{
    struct filter filter = begin();
    if (!filter.status && seccomp_arch_native() == SCMP_ARCH_X86_64)
        filter.status = seccomp_arch_add(filter.context, SCMP_ARCH_X86);
    allow_if(&filter, "tgkill", 0, UINT32_MAX, (uint64_t)getpid());
    /* Other uses of prctl would let it outlive `bench`. */
    allow_if(&filter, "prctl", 0, UINT32_MAX, PR_SET_THP_DISABLE);
    return finish(&filter);
}

bool filter_tool(void)
{
    /* The other commands of fcntl lock files, or send signals. */
    static const int commands[] = {F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL};
    struct filter filter = begin();
    allow_all(&filter, tool_calls);
    allow_opening(&filter, O_ACCMODE, O_WRONLY);
    allow_opening(&filter, O_ACCMODE, O_RDWR);
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        allow_if(&filter, "fcntl", 1, UINT32_MAX, (uint64_t)commands[i]);
    allow_if(&filter, "clone", 0,
             CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_PARENT, 0);
    /* posix_spawn can ask for this, which changes nothing. */
    allow_if(&filter, "setresuid", 0, UINT32_MAX, UINT32_MAX);
    allow_if(&filter, "setresgid", 0, UINT32_MAX, UINT32_MAX);
    /* Its flags are out of a filter's sight. With this answer, glibc uses clone. */
    add(&filter, SCMP_ACT_ERRNO(ENOSYS), "clone3", NULL);
    add(&filter, SCMP_ACT_ERRNO(ENOTTY), "ioctl", NULL);
    return finish(&filter);
}
