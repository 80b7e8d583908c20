#include "util/sandbox.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include "util/shortage.h"
#include "util/tool.h"

#include <sys/resource.h>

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
static const char *limit_option(const char *name, unsigned resource, rlim_t wanted)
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

void sandbox_wrap_filtered(GPtrArray *argv, const char *const *readable, int filter_fd)
{
    begin(argv, readable);
    list_add(argv, "--remount-ro", "/", "--seccomp", text_format("%d", filter_fd), "--");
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
    g_auto(ToolRun) run = {0};
    if (!tool_run(argv, NULL, &run, error))
        return false;
    int shortage = run.succeeded ? 0 : shortage_named_in(run.err->str, g_get_tmp_dir());
    if (shortage)
        return fail(error, "cannot make a sandbox: %s", shortage_explain(shortage, NULL));
    return run.succeeded ||
           fail(error, "bubblewrap does not work here (%s); allow user namespaces, %s",
                text_name(g_strchomp(run.err->str)), without);
}
