#include "plugin/compile.h"
#include "plugin/sandbox.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include "util/tool.h"
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* -O2 as in the labs: some allocators link only when inlined. DWARF 4, because with 5
 * addr2line 2.40 names the wrong file for included code. -fgnu89-inline, -fcommon and -fpermissive
 * accept what the compilers of their day did. The last two of these, with -Bsymbolic, keep calls
 * inside the library direct, and keep a function named like one of libc's its own. */
#define FLAGS                                                                                      \
    "-O2", "-gdwarf-4", "-std=gnu11", "-fgnu89-inline", "-fcommon", "-fpermissive", "-w",          \
        "-DDRIVER", "-fPIC", "-fno-semantic-interposition"

const char *cache_folder(const char *name, GError **error)
{
    const char *folder = path_join(g_get_user_cache_dir(), "malloc-bench", name);
    if (g_mkdir_with_parents(folder, 0700) == 0)
        return path_absolute(folder);
    error_set(error, "cannot make the cache %s: %s; set XDG_CACHE_HOME to a writable folder",
              folder, g_strerror(errno));
    return NULL;
}

static const char *compiler(const struct compilation *job)
{
    const char *chosen = g_getenv("BENCH_CC");
    return job->uses_clang ? "clang" : chosen ? chosen : "cc";
}

static GPtrArray *command_for(const struct compilation *job)
{
    GPtrArray *argv = g_ptr_array_new();
    list_add(argv, compiler(job), FLAGS);
    if (job->bits == 32)
        list_add(argv, "-m32");
    if (job->bool_interface)
        list_add(argv, "-DMM_BOOL_INTERFACE");
    return argv;
}

static bool run_compiler(struct compilation *job, GPtrArray *arguments, const char *scratch,
                         struct tool_run *run, GError **error)
{
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    if (job->is_confined)
        sandbox_wrap_tool(argv, (const char *[]){job->headers, path_of_headers(), NULL}, scratch);
    g_ptr_array_extend_and_steal(argv, command_for(job));
    list_add(argv, "-iquote", job->headers, "-iquote", path_of_headers());
    list_add(argv, "-idirafter", job->headers, "-idirafter", path_of_headers());
    g_ptr_array_extend(argv, arguments, NULL, NULL);
    if (!tool_run(argv, job->headers, run, error))
        return false;
    /* What the compiler says begins with a file's name, so these are not the source's doing. */
    if (!run->succeeded && (g_str_has_prefix(run->err->str, "bwrap: ") ||
                            g_str_has_prefix(run->err->str, "prlimit: ")))
        return fail(error, "the compiler cannot run in the sandbox: %s", g_strchomp(run->err->str));
    if (run->timed_out)
        job->message = "the compiler did not finish in two minutes";
    else if (!run->succeeded)
        job->message = text_lines(g_strchomp(g_string_truncate(run->err, 3000)->str));
    return true;
}

bool compile_is_drivers(const char *name)
{
    return g_regex_match_simple("^(mm|memlib|config|mdriver|clock|fcyc|fsecs|ftimer)\\.[ch]$", name,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* A source that includes its folder's list.h needs the list.c beside it, unless it includes that
 * too. The preprocessor marks each file that it enters with a line: # 1 "path" 1 */
static void add_extra_sources(const char *folder, const char *text, GPtrArray *sources)
{
    g_autoptr(GPtrArray) included = g_ptr_array_new();
    for (const char *at = text; (at = strstr(at, "\n# 1 \"")); at++) {
        const char *start = strchr(at, '"') + 1;
        const char *end = memrchr(start, '"', strcspn(start, "\n"));
        g_autofree char *escaped = g_strndup(start, end ? (gsize)(end - start) : 0);
        g_autofree char *path = g_strcompress(escaped);
        if (g_str_has_prefix(path, folder))
            list_add(included, g_intern_string(path));
    }
    list_each (const char, path, included) {
        if (!g_str_has_suffix(path, ".h"))
            continue;
        const char *stem = text_take(g_strndup(path, strlen(path) - 2));
        const char *source = text_format("%s.c", stem);
        if (!compile_is_drivers(path_base(source)) && path_is_file(source) &&
            !g_ptr_array_find(sources, source, NULL) && !g_ptr_array_find(included, source, NULL))
            list_add(sources, source);
    }
}

static bool find_key(struct compilation *job, GPtrArray *sources, const char **key, GError **error)
{
    struct stat status = {0};
    stat(text_take(g_find_program_in_path(compiler(job))), &status);
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    const char *tools = text_format("%s %d %ld %ld", job->recipe, job->is_library,
                                    (long)status.st_mtime, (long)status.st_size);
    g_checksum_update(sum, (const guchar *)tools, -1);
    for (guint i = 0; i < sources->len && !job->message; i++) {
        TOOL_RUN_AUTO run = {0};
        g_autoptr(GPtrArray) arguments = g_ptr_array_new();
        list_add(arguments, "-E", "-x", "c", sources->pdata[i]);
        if (!run_compiler(job, arguments, NULL, &run, error))
            return false;
        g_checksum_update(sum, (const guchar *)run.out->str, (gssize)run.out->len);
        if (job->is_library)
            add_extra_sources(job->headers, run.out->str, sources);
    }
    *key = text_format("%.32s", g_checksum_get_string(sum));
    return true;
}

static bool build(struct compilation *job, GPtrArray *sources, const char *output, GError **error)
{
    g_autofree char *scratch = g_strconcat(output, ".XXXXXX", NULL);
    if (!g_mkdtemp(scratch))
        return fail(error, "cannot write to the cache %s: %s; set XDG_CACHE_HOME",
                    path_folder(output), g_strerror(errno));
    const char *fresh = path_join(scratch, "output");
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    list_add(arguments, "-pipe", "-o", fresh, "-x", "c");
    g_ptr_array_extend(arguments, sources, NULL, NULL);
    if (job->is_library)
        list_add(arguments, "-shared", "-Wl,-Bsymbolic", "-Wl,--as-needed", "-lm");
    else
        list_add(arguments, "-c");
    TOOL_RUN_AUTO run = {0};
    bool ran = run_compiler(job, arguments, scratch, &run, error);
    if (ran && run.succeeded && rename(fresh, output) != 0)
        ran = fail(error, "cannot write %s: %s", output, g_strerror(errno));
    folder_remove(scratch);
    return ran;
}

bool compile(struct compilation *job, GError **error)
{
    const char *cache = cache_folder("objects", error), *key = NULL;
    if (!cache || !tool_require(compiler(job), "gcc", error))
        return false;
    g_autoptr(GPtrArray) command = command_for(job);
    g_ptr_array_add(command, NULL);
    job->recipe = text_take(g_strjoinv(" ", (char **)command->pdata));
    job->output = job->message = NULL;

    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    list_add(sources, g_intern_string(job->source));
    if (!find_key(job, sources, &key, error))
        return false;
    const char *output = text_format("%s/%s.%s", cache, key, job->is_library ? "so" : "o");
    if (!job->message && !path_is_file(output) && !build(job, sources, output, error))
        return false;
    job->output = job->message ? NULL : output;
    return true;
}
