#include "supervise/filter.h"
#include "util/error.h"
#include "util/text.h"
#include <fcntl.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#define NO_FILTER "cannot make the sandbox's filter"

/* What the loader, the worker, printf and assert call, at either word size. */
static const char allowed_calls[] =
    "execve exit exit_group read pread64 write writev recvmsg open openat close close_range dup2 "
    "dup3 access faccessat fstat fstat64 newfstatat fstatat64 statx mmap mmap2 mprotect munmap "
    "madvise brk arch_prctl set_thread_area set_tid_address set_robust_list rseq prlimit64 "
    "getrlimit ugetrlimit getrandom futex rt_sigaction rt_sigprocmask rt_sigreturn sigreturn "
    "sigaltstack getpid gettid tgkill clock_gettime clock_gettime64 gettimeofday time "
    "clock_nanosleep clock_nanosleep_time64 pause";

static void *export_filter(void *unused)
{
    (void)unused;
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    int fd = memfd_create("filter", MFD_CLOEXEC);
    require(filter && fd >= 0, NO_FILTER);
    if (seccomp_arch_native() == SCMP_ARCH_X86_64)
        require(seccomp_arch_add(filter, SCMP_ARCH_X86) == 0, NO_FILTER);
    g_auto(GStrv) names = g_strsplit(allowed_calls, " ", -1);
    for (char **name = names; *name; name++)
        seccomp_rule_add(filter, SCMP_ACT_ALLOW, seccomp_syscall_resolve_name(*name), 0);
    /* Other uses of prctl would let it outlive `bench`. */
    require(seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(prctl), 1,
                             SCMP_A0(SCMP_CMP_EQ, PR_SET_THP_DISABLE, 0)) == 0 &&
                seccomp_export_bpf(filter, fd) == 0,
            NO_FILTER);
    seccomp_release(filter);
    return GINT_TO_POINTER(fd);
}

int filter_open(void)
{
    static GOnce once = G_ONCE_INIT;
    int shared = GPOINTER_TO_INT(g_once(&once, export_filter, NULL));
    /* Opened anew, so that each reader has its own position. */
    int fd = open(text_format("/proc/self/fd/%d", shared), O_RDONLY | O_CLOEXEC);
    require(fd >= 0, NO_FILTER);
    return fd;
}
