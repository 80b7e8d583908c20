#include "plugin/sandbox.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include "util/shortage.h"
#include "util/tool.h"
#include <errno.h>
#include <fcntl.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

/* A link, such as /lib to usr/lib, is made again: that is cheaper than a mount. */
static void show_system(GPtrArray *argv, const char *const *paths)
{
    for (; *paths; paths++) {
        const char *target = text_take(g_file_read_link(*paths, NULL));
        if (target)
            list_add(argv, "--symlink", target, *paths);
        else if (g_file_test(*paths, G_FILE_TEST_EXISTS))
            list_add(argv, "--ro-bind", *paths, *paths);
    }
}

static void begin(GPtrArray *argv, const char *const *readable)
{
    list_add(argv, "bwrap", "--unshare-all", "--cap-drop", "ALL", "--die-with-parent",
             "--new-session", "--as-pid-1", "--clearenv", "--dev-bind", "/dev/null", "/dev/null",
             "--chdir", "/");
    show_system(argv, (const char *[]){"/usr/lib", "/usr/lib32", "/usr/lib64", "/lib", "/lib32",
                                       "/lib64", NULL});
    for (; *readable; readable++)
        list_add(argv, "--ro-bind", *readable, *readable);
}

/* A limit that the user has set lower cannot be raised. */
static const char *limit_option(const char *name, int resource, rlim_t wanted)
{
    struct rlimit now = {0};
    getrlimit(resource, &now);
    return text_format("--%s=%lu", name, MIN(wanted, now.rlim_cur));
}

void sandbox_wrap_tool(GPtrArray *argv, const char *const *readable, const char *writable)
{
    begin(argv, readable);
    show_system(argv,
                (const char *[]){"/usr/bin", "/bin", "/usr/include", "/usr/libexec", "/usr/libx32",
                                 "/etc/alternatives", "/etc/ld.so.cache", NULL});
    if (writable)
        list_add(argv, "--bind", writable, writable, "--setenv", "TMPDIR", writable);
    list_add(argv, "--setenv", "PATH", "/usr/bin:/bin", "--remount-ro", "/", "--", "prlimit",
             limit_option("as", RLIMIT_AS, 2UL << 30), limit_option("cpu", RLIMIT_CPU, 20),
             limit_option("fsize", RLIMIT_FSIZE, 64 << 20), "--core=0", "--");
}

/* What the loader, the worker, printf and assert call, at either word size. */
static const char allowed_calls[] =
    "execve exit exit_group read pread64 write writev open openat close close_range dup2 "
    "dup3 "
    "access faccessat fstat fstat64 newfstatat fstatat64 statx mmap mmap2 mprotect munmap madvise "
    "brk "
    "arch_prctl set_thread_area set_tid_address set_robust_list rseq prlimit64 getrlimit "
    "ugetrlimit "
    "getrandom futex rt_sigaction rt_sigprocmask rt_sigreturn sigreturn sigaltstack getpid gettid "
    "tgkill "
    "clock_gettime clock_gettime64 gettimeofday time clock_nanosleep clock_nanosleep_time64 pause";

static void *export_filter(void *unused)
{
    (void)unused;
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    int fd = memfd_create("filter", MFD_CLOEXEC);
    require(fd >= 0, "cannot make the sandbox's filter");
    bool is_made = filter;
    if (is_made && seccomp_arch_native() == SCMP_ARCH_X86_64)
        is_made = seccomp_arch_add(filter, SCMP_ARCH_X86) == 0;
    g_auto(GStrv) names = g_strsplit(allowed_calls, " ", -1);
    for (char **name = names; *name && is_made; name++)
        seccomp_rule_add(filter, SCMP_ACT_ALLOW, seccomp_syscall_resolve_name(*name), 0);
    /* Other uses of prctl would let it outlive `bench`. */
    if (!is_made ||
        seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(prctl), 1,
                         SCMP_A0(SCMP_CMP_EQ, PR_SET_THP_DISABLE, 0)) ||
        seccomp_export_bpf(filter, fd))
        fatal("cannot make the sandbox's filter", shortage_explain(errno, NULL));
    seccomp_release(filter);
    return (void *)text_format("/proc/self/fd/%d", fd);
}

int sandbox_wrap_worker(GPtrArray *argv, const char *const *readable, int filter_fd)
{
    static GOnce once = G_ONCE_INIT;
    begin(argv, readable);
    list_add(argv, "--remount-ro", "/", "--seccomp", text_format("%d", filter_fd), "--");
    /* Opened anew, so that each reader has its own position. */
    int fd = open(g_once(&once, export_filter, NULL), O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        fatal("cannot open the sandbox's filter", shortage_explain(errno, NULL));
    return fd;
}

bool sandbox_require(GError **error)
{
    static const char without[] =
        "or pass --no-sandbox to run the submissions with all your rights";
    if (!tool_require("bwrap", "bubblewrap", NULL))
        return fail(error, "bwrap is not on the PATH; install the package bubblewrap, %s", without);
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    sandbox_wrap_tool(argv, (const char *[]){NULL}, NULL);
    list_add(argv, "true");
    TOOL_RUN_AUTO run = {0};
    if (!tool_run(argv, NULL, &run, error))
        return false;
    int shortage = run.succeeded ? 0 : shortage_named_in(run.err->str, g_get_tmp_dir());
    if (shortage)
        return fail(error, "cannot make a sandbox: %s", shortage_explain(shortage, NULL));
    return run.succeeded ||
           fail(error, "bubblewrap does not work here (%s); allow user namespaces, %s",
                text_name(g_strchomp(run.err->str)), without);
}
