#include "util/sandbox.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include "util/shortage.h"
#include "util/tool.h"

static enum means { MEANS_NONE, MEANS_BUBBLEWRAP, MEANS_LANDLOCK } means;

#define LIBRARIES "/lib", "/lib32", "/lib64"
#define USR_LIBRARIES "/usr/lib", "/usr/lib32", "/usr/lib64"
#define PROGRAMS "/bin", "/etc/alternatives", "/etc/ld.so.cache"
static const struct role {
    const char *name;
    const char *system[16];
} roles[] = {
    [SANDBOX_WORKER] = {"worker", {LIBRARIES, USR_LIBRARIES}},
    [SANDBOX_COMPILER] = {"tool",
                          {LIBRARIES, USR_LIBRARIES, PROGRAMS, "/usr/bin", "/usr/include",
                           "/usr/local/include", "/usr/libexec", "/usr/libx32"}},
    [SANDBOX_SCRIPT] = {"tool", {LIBRARIES, PROGRAMS, "/usr"}},
    [SANDBOX_DRIVER] = {"long-tool", {LIBRARIES, PROGRAMS, "/usr"}},
};

/* A link, such as /lib to usr/lib, is made again: that is cheaper than a mount. */
static void begin_bubblewrap(GPtrArray *argv, struct sandbox sandbox, const char *confine)
{
    list_add(argv, "bwrap", "--unshare-all", "--cap-drop", "ALL", "--die-with-parent",
             "--new-session", "--as-pid-1", "--dev-bind", "/dev/null", "/dev/null", "--chdir",
             sandbox.folder ? sandbox.folder : "/");
    for (const char *const *path = roles[sandbox.role].system; *path; path++) {
        const char *target = text_take(g_file_read_link(*path, NULL));
        if (target)
            list_add(argv, "--symlink", target, *path);
        else if (g_file_test(*path, G_FILE_TEST_EXISTS))
            list_add(argv, "--ro-bind", *path, *path);
    }
    if (sandbox.role == SANDBOX_DRIVER) /* some map their heap from it */
        list_add(argv, "--dev-bind", "/dev/zero", "/dev/zero");
    list_add(argv, "--ro-bind", confine, confine);
    for (const char *const *path = sandbox.readable; *path; path++)
        list_add(argv, "--ro-bind", *path, *path);
    if (sandbox.writable)
        list_add(argv, "--bind", sandbox.writable, sandbox.writable);
    list_add(argv, "--remount-ro", "/", "--");
}

static void add_readable(GPtrArray *argv, const char *const *paths)
{
    for (; *paths; paths++)
        list_add(argv, "-r", *paths);
}

static void wrap(GPtrArray *argv, struct sandbox sandbox, enum means by)
{
    const char *confine = path_in_lib("confine");
    if (by == MEANS_BUBBLEWRAP)
        begin_bubblewrap(argv, sandbox, confine);
    list_add(argv, confine, roles[sandbox.role].name, by ? "-s" : NULL);
    if (by == MEANS_LANDLOCK) {
        list_add(argv, "-l");
        add_readable(argv, roles[sandbox.role].system);
        add_readable(argv, sandbox.readable);
    }
    if (sandbox.writable)
        list_add(argv, "-w", sandbox.writable);
    list_add(argv, "--");
}

void sandbox_wrap(GPtrArray *argv, struct sandbox sandbox)
{
    g_assert(means || sandbox.trust != TRUST_CONFINED);
    if (sandbox.trust != TRUST_FULL)
        wrap(argv, sandbox, sandbox.trust == TRUST_CONFINED ? means : MEANS_NONE);
}

bool sandbox_has_complained(const char *text)
{
    return g_str_has_prefix(text, "bwrap: ") || g_str_has_prefix(text, "confine: ");
}

/* Why it does not work, or NULL. */
static const char *try_means(enum means by)
{
    if (by == MEANS_BUBBLEWRAP && !tool_require("bwrap", "bubblewrap", NULL))
        return "bwrap is not on the PATH";
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    wrap(argv, (struct sandbox){SANDBOX_COMPILER, .readable = (const char *[]){NULL}}, by);
    list_add(argv, "true");
    g_auto(ToolRun) run = {0};
    g_autoptr(GError) error = NULL;
    if (!tool_run(argv, NULL, &run, &error))
        return text_copy(error->message);
    int shortage = run.succeeded ? 0 : shortage_named_in(run.err->str, g_get_tmp_dir());
    if (shortage && by == MEANS_LANDLOCK)
        fatal("cannot make a sandbox", shortage_explain(shortage, NULL));
    return run.succeeded ? NULL : text_name(g_strchomp(run.err->str));
}

bool sandbox_require(GError **error)
{
    const char *reasons[2] = {NULL};
    for (enum means by = MEANS_BUBBLEWRAP; !means && by <= MEANS_LANDLOCK; by++)
        if (!(reasons[by - MEANS_BUBBLEWRAP] = try_means(by)))
            means = by;
    return means || fail(error,
                         "neither bubblewrap (%s) nor Landlock (%s) works here; allow user "
                         "namespaces and install the package bubblewrap",
                         reasons[0], reasons[1]);
}
