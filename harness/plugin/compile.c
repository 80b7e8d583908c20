#include "plugin/compile.h"
#include "plugin/cache.h"
#include "plugin/sandbox.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include "util/output.h"
#include "util/shortage.h"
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
    int shortage =
        run->succeeded ? 0 : shortage_named_in(run->err->str, scratch ? scratch : g_get_tmp_dir());
    if (shortage)
        return fail(error, "the compiler was stopped%s: %s",
                    shortage == ENOSPC ? " in the cache or TMPDIR" : "",
                    shortage_explain(shortage, NULL));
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

struct key {
    const char *hash;
    bool is_partial; /* the assembler reads files too, and the preprocessor does not see them */
};

static bool find_key(struct compilation *job, GPtrArray *sources, struct key *key, GError **error)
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
        key->is_partial |=
            strcasestr(run.out->str, "incbin") || strcasestr(run.out->str, ".include");
        if (job->is_library)
            add_extra_sources(job->headers, run.out->str, sources);
    }
    key->hash = text_format("%.32s", g_checksum_get_string(sum));
    return true;
}

static bool build(struct compilation *job, GPtrArray *sources, const char *output, GError **error)
{
    g_autofree char *scratch = g_strconcat(output, ".XXXXXX", NULL);
    if (!g_mkdtemp(scratch))
        return cache_cannot_write(path_folder(output), error);
    const char *fresh = path_join(scratch, "output");
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    list_add(arguments, "-pipe", "-o", fresh, "-x", "c");
    g_ptr_array_extend(arguments, sources, NULL, NULL);
    if (job->is_library)
        list_add(arguments, "-shared", "-Wl,-Bsymbolic", "-Wl,--as-needed", "-lm");
    else
        list_add(arguments, "-c");
    TOOL_RUN_AUTO run = {0};
    bool ran = run_compiler(job, arguments, scratch, &run, error) &&
               (!run.succeeded || cache_store_object(fresh, output, error));
    folder_remove(scratch);
    return ran;
}

static bool attempt(struct compilation *job, GError **error)
{
    const char *cache = cache_folder("objects", error);
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    list_add(sources, g_intern_string(job->source));
    struct key key = {0};
    job->output = job->message = NULL;
    if (!cache || !find_key(job, sources, &key, error))
        return false;
    const char *output = text_format("%s/%s.%s", cache, key.hash, job->is_library ? "so" : "o");
    if (!job->message && (key.is_partial || !cache_has_object(output)) &&
        !build(job, sources, output, error))
        return false;
    job->output = job->message ? NULL : output;
    return true;
}

/* An error at a line of the source, or from linking it. A compiler that was killed gives neither.
 */
static bool is_about_the_source(const char *message)
{
    return g_regex_match_simple(":[0-9]+: (error|Error): |fatal error: .*(No such file|not found)|"
                                "undefined reference|multiple definition",
                                message, G_REGEX_RAW, 0) &&
           !strstr(message, "internal compiler error");
}

/* Builds a source that is known to be sound, in the same way as `job`. */
static bool require_working_compiler(const struct compilation *job, GError **error)
{
    struct compilation control = *job;
    control.headers = path_of_headers();
    control.source = path_join(control.headers, "skeleton.c");
    control.bool_interface = false;
    control.message = NULL;
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    list_add(sources, control.source);
    const char *cache = cache_folder("probes", error);
    return cache && build(&control, sources, path_join(cache, "control"), error) &&
           (!control.message || fail(error, "%s cannot build even a sound allocator here:\n%s",
                                     compiler(job), control.message));
}

bool compile(struct compilation *job, GError **error)
{
    if (!tool_require(compiler(job), "gcc", error))
        return false;
    g_autoptr(GPtrArray) command = command_for(job);
    g_ptr_array_add(command, NULL);
    job->recipe = text_take(g_strjoinv(" ", (char **)command->pdata));
    if (!attempt(job, error))
        return false;
    if (job->output || is_about_the_source(job->message))
        return true;
    return require_working_compiler(job, error) && attempt(job, error);
}
