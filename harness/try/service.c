#include "try/service.h"
#include "plugin/object.h"
#include "util/clock.h"
#include "util/files.h"
#include "util/list.h"
#include <gnu/lib-names.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* One program file, as started with the allocator's variables or without. */
struct image {
    const char *path;
    bool has_variables, is_judged;
    const char *refusal; /* NULL if it is served */
};

/* It lasts as long as its keeper. */
struct service {
    const struct expectation *expectation;
    struct service_account *account;
    GHashTable *by_name, *by_process;
    int64_t largest_bytes;
};

struct service *service_new(const struct expectation *expectation, struct service_account *account)
{
    struct service service = {expectation, account, g_hash_table_new(g_str_hash, g_str_equal),
                              g_hash_table_new(NULL, NULL), 0};
    return g_memdup2(&service, sizeof service);
}

static struct image *image_of(const struct service *service, pid_t process)
{
    return g_hash_table_lookup(service->by_process, GINT_TO_POINTER(process));
}

void service_fork(struct service *service, pid_t parent, pid_t child)
{
    if (!image_of(service, child))
        g_hash_table_insert(service->by_process, GINT_TO_POINTER(child), image_of(service, parent));
}

/* This is read at the exec, since servers write their titles over it. */
static bool has_variables(const struct expectation *expectation, pid_t process)
{
    g_autoptr(GString) text = file_read(text_format("/proc/%d/environ", process));
    g_autoptr(GPtrArray) pairs = g_ptr_array_new();
    const char *preload =
        expectation->preload ? text_format("LD_PRELOAD=%s", expectation->preload) : NULL;
    for (size_t at = 0; text && at < text->len; at += strlen(text->str + at) + 1) {
        list_add(pairs, text->str + at);
        preload = preload && g_str_has_prefix(text->str + at, preload) ? NULL : preload;
    }
    list_each (const char, setting, expectation->settings)
        if (!list_has(pairs, setting))
            return false;
    return !preload;
}

void service_exec(struct service *service, pid_t process)
{
    TEXT_SCOPE;
    struct image fresh = {.path = text_intern(path_absolute(text_format("/proc/%d/exe", process))),
                          .has_variables = has_variables(service->expectation, process)};
    const char *name = text_intern(text_format("%d%s", fresh.has_variables, fresh.path));
    if (!g_hash_table_contains(service->by_name, name))
        g_hash_table_insert(service->by_name, (void *)name, g_memdup2(&fresh, sizeof fresh));
    g_hash_table_insert(service->by_process, GINT_TO_POINTER(process),
                        g_hash_table_lookup(service->by_name, name));
}

static GPtrArray *mapped_code(pid_t thread)
{
    GPtrArray *paths = g_ptr_array_new();
    g_autoptr(GString) maps = file_read(text_format("/proc/%d/maps", thread));
    g_auto(GStrv) lines = g_strsplit(maps ? maps->str : "", "\n", -1);
    for (char **line = lines; *line; line++)
        if (strstr(*line, " r-xp "))
            list_add(paths, text_copy(strchr(*line, '/')));
    return paths;
}

/* The loader looks in the preloaded libraries, then in those that the program names, in order. */
static const char *find_linked(const struct service *service, const struct object *program,
                               const GPtrArray *mapped)
{
    g_autoptr(GPtrArray) names = object_needed(program);
    g_auto(GStrv) preloaded =
        g_strsplit_set(g_getenv("LD_PRELOAD") ? g_getenv("LD_PRELOAD") : "", " :", -1);
    for (char **path = preloaded; *path; path++)
        g_ptr_array_insert(names, 0, (void *)path_base(*path));
    list_each (const char, name, names) {
        if (g_str_equal(name, LIBC_SO))
            break;
        list_each (const char, path, mapped) {
            bool is_named = g_str_has_prefix(path_base(path), name) &&
                            !g_str_equal(path, service->expectation->library);
            g_autoptr(Object) library = is_named ? object_open(path, NULL) : NULL;
            if (library && object_defines(library, "malloc"))
                return name;
        }
    }
    return NULL;
}

/* A linked allocator has its own C++ new as well, which glibc and the adapter do not replace. */
static const char *find_direct_call(const struct object *program)
{
    g_autoptr(GPtrArray) imports = object_dynamic_names(program, false);
    list_each (const char, name, imports)
        if (g_regex_match_simple("^(mallocx|(mi|tc)_\\w*(alloc|new)\\w*|_Zn[wa]m)$", name,
                                 G_REGEX_RAW, 0))
            return *name == '_' ? "operator new" : name;
    return NULL;
}

/* A traced run gains no privilege, so it would load what the timed runs then ignore. */
static bool is_privileged(const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    return (status.st_mode & S_ISUID && status.st_uid != getuid()) ||
           (status.st_mode & S_ISGID && status.st_gid != getgid()) ||
           (getuid() && getxattr(path, "security.capability", NULL, 0) > 0);
}

static const char *find_refusal(struct service *service, const struct image *image, pid_t thread)
{
    g_autoptr(Object) program = object_open(text_format("/proc/%d/exe", thread), NULL);
    g_autoptr(GPtrArray) mapped = mapped_code(thread);
    if (is_privileged(image->path))
        return "is setuid or has other privileges, so it ignores LD_PRELOAD; use a plain copy";
    if (!program || !mapped->len)
        return "lets no one look at it, so its allocator cannot be proved; run this as root";
    if (object_bits(program) != 64)
        return "is a 32-bit program, and the allocators are 64-bit; build it at 64 bit";
    if (mapped->len == 1)
        return "is statically linked, so no allocator can be put under it; link it dynamically";
    if (object_defines(program, "malloc"))
        return "has an allocator linked in, which no other can replace; build it with the C "
               "library's malloc";
    if (!image->has_variables)
        return "was started with a cleared or changed environment, so the allocator never reached "
               "it; let LD_PRELOAD and the settings through";
    const char *linked = find_linked(service, program, mapped);
    const char *call = linked ? find_direct_call(program) : NULL;
    if (call)
        return text_format("has the allocator %s linked in, and calls its %s; build it without",
                           linked, call);
    if (linked)
        g_strlcpy(service->account->linked, linked, sizeof service->account->linked);
    return list_has(mapped, service->expectation->library) || !service->expectation->preload
               ? NULL
               : text_format("did not load %s; check that it can read that file",
                             service->expectation->library);
}

void service_before_release(struct service *service, struct vitals vitals)
{
    const struct image *image = image_of(service, vitals.process);
    if (image && vitals.bytes > service->largest_bytes) {
        service->largest_bytes = vitals.bytes;
        g_strlcpy(service->account->largest, image->path, sizeof service->account->largest);
    }
}

/* By now the loader has done its work. */
void service_before_exec(struct service *service, struct vitals vitals)
{
    TEXT_SCOPE;
    struct service_account *account = service->account;
    struct image *image = image_of(service, vitals.process);
    if (!image)
        return;
    if (!image->is_judged)
        image->refusal = text_intern(find_refusal(service, image, vitals.thread));
    image->is_judged = true;
    service_before_release(service, vitals);
    int64_t bytes =
        g_str_equal(image->path, account->largest) ? service->largest_bytes : vitals.bytes;
    if (image->refusal && bytes > account->unserved_bytes) {
        account->unserved_bytes = bytes;
        g_snprintf(account->refusal, sizeof account->refusal, "%s %s", image->path, image->refusal);
    }
}

void service_before_exit(struct service *service, struct vitals vitals)
{
    service_before_exec(service, vitals);
    const struct image *image = image_of(service, vitals.process);
    clockid_t clock = 0;
    if (vitals.thread != vitals.process)
        return;
    if (image && image->refusal && clock_getcpuclockid(vitals.process, &clock) == 0)
        service->account->unserved_cpu_ns += clock_read_ns(clock);
    g_hash_table_remove(service->by_process, GINT_TO_POINTER(vitals.process));
}

const char *service_built_in(const char *path)
{
    static const char *const signs[][2] = {{"<jemalloc>: ", "jemalloc"},
                                           {"mimalloc: ", "mimalloc"},
                                           {"tcmalloc: ", "tcmalloc"},
                                           {"Go buildinf:", "Go's own allocator"}};
    g_autoptr(Object) program = object_open(path, NULL);
    for (size_t i = 0; program && i < G_N_ELEMENTS(signs); i++)
        if (object_mentions(program, signs[i][0]))
            return signs[i][1];
    return NULL;
}
