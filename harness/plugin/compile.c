#include "plugin/compile.h"
#include "plugin/cache.h"
#include "plugin/layout.h"
#include "plugin/manifest.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include "util/output.h"
#include "util/sandbox.h"
#include "util/shortage.h"
#include "util/tool.h"
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* DWARF 4, because with 5
 * addr2line 2.40 names the wrong file for included code. -fgnu89-inline, -fcommon and -fpermissive
 * accept what the compilers of their day did. The last two of these, with -Bsymbolic, keep calls
 * inside the library direct, and keep a function named like one of libc's its own. */
#define FLAGS                                                                                      \
    "-gdwarf-4", "-std=gnu11", "-fgnu89-inline", "-fcommon", "-fpermissive", "-DDRIVER", "-fPIC",  \
        "-fno-semantic-interposition"

#define COPIES_WRAPPED                                                                             \
    "-U_FORTIFY_SOURCE",                                                                           \
        ("-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset,--wrap=mem_memcpy,--wrap=mem_memset,"     \
         "--wrap=mm_memcpy,--wrap=mm_memset")

/* By way of -Wp, the compiler proper adds the sanitizers' calls, and their libraries are not
 * linked. A call is known by where it returns to, so it must not become a jump. */
static const char *const purpose_flags[][10] = {
    [FOR_SCORE] = {"-w"},
    [FOR_DEBUGGER] = {"-w", "-O0", "-g3"},
    [FOR_OBSERVING] = {"-Wall", "-O0", "-Wp,-fsanitize=thread", "-finstrument-functions",
                       "-fno-builtin", COPIES_WRAPPED},
    [FOR_COUNTING] = {"-w", "-fsanitize-coverage=trace-pc", "-fno-optimize-sibling-calls",
                      "-fno-plt", COPIES_WRAPPED},
    [FOR_COUNTING_LINES] = {"-w", "-O0", "-fsanitize-coverage=trace-pc", "-fno-plt"},
};

static const char *compiler(const struct compilation *job)
{
    const char *chosen = g_getenv("BENCH_CC");
    return job->uses_clang ? "clang" : chosen ? chosen : "cc";
}

static GPtrArray *command_for(const struct compilation *job)
{
    GPtrArray *argv = g_ptr_array_new();
    /* -O2 as in the labs: some allocators link only when inlined. */
    g_autoptr(GPtrArray) flags = text_split_lines(job->flags ? job->flags : "-O2");
    list_add(argv, compiler(job), flags->pdata[0], FLAGS);
    for (guint i = 1; i < flags->len; i++)
        list_add(argv, g_str_has_prefix(flags->pdata[i], "-I") ? NULL : flags->pdata[i]);
    list_add_all(argv, (const void *const *)purpose_flags[job->purpose]);
    if (job->purpose == FOR_OBSERVING)
        list_add(argv, strstr(compiler(job), "clang")
                           ? "-Wp,-fsanitize=array-bounds,-fsanitize-recover=array-bounds"
                           : "-Wp,-fsanitize=bounds");
    if (job->trust !=
        TRUST_FULL) /* only its lines are read, and the rest takes a sixth of the time */
        list_add(argv, "-g1");
    if (job->bits == 32)
        list_add(argv, "-m32");
    if (job->bool_interface)
        list_add(argv, "-DMM_BOOL_INTERFACE");
    return argv;
}

static GPtrArray *header_folders(const struct compilation *job)
{
    GPtrArray *folders = g_ptr_array_new();
    list_add(folders, job->headers);
    for (guint i = 0; job->folders && i < job->folders->len; i++)
        if (!list_has(folders, job->folders->pdata[i]))
            list_add(folders, job->folders->pdata[i]);
    list_add(folders, path_of_headers());
    return folders;
}

static bool run_compiler(struct compilation *job, GPtrArray *arguments, const char *scratch,
                         struct tool_run *run, GError **error)
{
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    sandbox_wrap(argv, (struct sandbox){SANDBOX_COMPILER, job->trust,
                                        (const char *[]){job->headers, path_of_headers(), NULL},
                                        scratch, job->headers});
    g_ptr_array_extend_and_steal(argv, command_for(job));
    g_ptr_array_extend_and_steal(argv, text_split_lines(job->macro_flags));
    list_add(argv, job->mirror ? text_format("-ffile-prefix-map=%s=", job->mirror) : NULL);
    g_autoptr(GPtrArray) folders = header_folders(job);
    list_each (const char, folder, folders)
        list_add(argv, "-iquote", folder);
    list_each (const char, folder, folders)
        list_add(argv, "-idirafter", folder);
    g_ptr_array_extend(argv, arguments, NULL, NULL);
    if (!tool_run(argv, job->headers, run, error))
        return false;
    int shortage =
        run->succeeded ? 0 : shortage_named_in(run->err->str, scratch ? scratch : g_get_tmp_dir());
    if (shortage)
        return fail(error, "the compiler was stopped%s: %s",
                    shortage == ENOSPC ? " in the cache or TMPDIR" : "",
                    shortage_explain(shortage, NULL));
    if (job->mirror)
        g_string_replace(run->err, job->mirror, "", 0);
    /* What the compiler says begins with a file's name, so these are not the source's doing. */
    if (!run->succeeded && sandbox_has_complained(run->err->str))
        return fail(error, "the compiler cannot run in the sandbox: %s", g_strchomp(run->err->str));
    if (run->timed_out)
        job->message = "the compiler did not finish in two minutes";
    else if (!run->succeeded)
        job->message = text_lines(g_strchomp(g_string_truncate(run->err, 3000)->str));
    return true;
}

bool compile_is_drivers(const char *name)
{
    return g_regex_match_simple(
        "^(mm|memlib|config|mdriver(-helper)?|clock|fcyc|fsecs|ftimer|driverlib|tracefile)\\.[ch]$",
        name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* The preprocessor marks each file that it enters with a line: # 1 "path" 1 */
static void add_included(const struct compilation *job, const char *text, GPtrArray *included)
{
    for (const char *at = text; (at = strstr(at, "\n# 1 \"")); at++) {
        const char *start = strchr(at, '"') + 1;
        const char *end = memrchr(start, '"', strcspn(start, "\n"));
        const char *name =
            text_take(g_strcompress(text_take(g_strndup(start, end ? (gsize)(end - start) : 0))));
        const char *path = g_path_is_absolute(name) ? name : path_join(job->headers, name);
        if (*name != '<' && !g_str_has_suffix(name, "/") && !list_has(included, path))
            list_add(included, path);
    }
}

/* The list.c beside a list.h of the job's own folders, or else in one of them; or NULL. */
static const char *source_for(const GPtrArray *folders, const char *header)
{
    const char *beside = text_format("%.*s.c", (int)strlen(header) - 2, header), *found = NULL;
    bool is_own = false;
    for (guint i = 0; i + 1 < folders->len; i++) {
        const char *other = path_join(folders->pdata[i], path_base(beside));
        is_own |= g_str_has_prefix(header, folders->pdata[i]);
        found = !found && path_is_file(other) ? other : found;
    }
    return !is_own ? NULL : path_is_file(beside) ? beside : found;
}

/* A source that includes its lab's list.h needs list.c, unless it includes that too. */
static void add_extra_sources(const struct compilation *job, const GPtrArray *included,
                              GPtrArray *sources)
{
    g_autoptr(GPtrArray) folders = header_folders(job);
    list_each (const char, path, included) {
        const char *source = g_str_has_suffix(path, ".h") ? source_for(folders, path) : NULL;
        if (source && !compile_is_drivers(path_base(source)) && !list_has(sources, source) &&
            !list_has(included, source) && !layout_defines(source, "main"))
            list_add(sources, source);
    }
}

static const char *describe_file(const char *path)
{
    struct stat status = {0};
    if (!path || stat(path, &status) != 0)
        return "";
    return text_format("%s %ld %ld", path_base(path), (long)status.st_mtime, (long)status.st_size);
}

static const char *describe_tools(const struct compilation *job)
{
    return text_format("%s %d %s %s", job->recipe, job->is_library,
                       describe_file(text_take(g_find_program_in_path(compiler(job)))),
                       describe_file(job->adapter));
}

/* All but the files' contents that the preprocessor's output depends on. */
static const char *describe_build(const struct compilation *job)
{
    g_autoptr(GPtrArray) folders = header_folders(job);
    return text_format("%s\n%s\n%s\n%s\n%s\n%s", describe_tools(job), job->source,
                       text_join(folders, "\n"), job->helpers ? text_join(job->helpers, "\n") : "",
                       g_getenv("CPATH") ? g_getenv("CPATH") : "",
                       g_getenv("C_INCLUDE_PATH") ? g_getenv("C_INCLUDE_PATH") : "");
}

struct key {
    const char *hash;
    bool is_partial; /* the assembler reads files too, and the preprocessor does not see them */
};

static bool find_key(struct compilation *job, GPtrArray *sources, struct key *key, GError **error)
{
    uint64_t start_ns = clock_read_ns(CLOCK_REALTIME);
    g_autoptr(GPtrArray) included = g_ptr_array_new();
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(sum, (const guchar *)describe_tools(job), -1);
    for (guint i = 0; i < sources->len && !job->message; i++) {
        g_auto(ToolRun) run = {0};
        g_autoptr(GPtrArray) arguments = g_ptr_array_new();
        list_add(arguments, "-E", "-x", "c", sources->pdata[i]);
        if (!run_compiler(job, arguments, NULL, &run, error))
            return false;
        g_checksum_update(sum, (const guchar *)run.out->str, (gssize)run.out->len);
        key->is_partial |=
            strcasestr(run.out->str, "incbin") || strcasestr(run.out->str, ".include");
        add_included(job, run.out->str, included);
        if (job->is_library)
            add_extra_sources(job, included, sources);
    }
    key->hash = text_format("%.32s", g_checksum_get_string(sum));

    if (!job->message && !key->is_partial && job->trust != TRUST_CONFINED) {
        g_ptr_array_extend(included, sources, NULL, NULL);
        for (guint i = 0; job->folders && i < job->folders->len; i++) /* a new header may appear */
            list_add(included, job->folders->pdata[i]);
        manifest_note(describe_build(job), included, start_ns, key->hash);
    }
    return true;
}

static const char *warnings_file(const char *output) { return text_format("%s.warnings", output); }

static bool keep_warnings(const struct compilation *job, const GString *said, const char *output,
                          GError **error)
{
    return job->purpose != FOR_OBSERVING ||
           cache_keep(warnings_file(output), said->str, said->len, error);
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
    if (job->adapter)
        list_add(arguments, "-x", "none", "-Wl,--whole-archive", job->adapter,
                 "-Wl,--no-whole-archive", "-Xlinker",
                 text_format("--version-script=%s/exports.map", path_folder(job->adapter)));
    if (job->is_library)
        list_add(arguments, "-shared", "-Wl,-Bsymbolic", "-Wl,--as-needed", "-lm");
    else
        list_add(arguments, "-c");
    g_auto(ToolRun) run = {0};
    bool ran = run_compiler(job, arguments, scratch, &run, error) &&
               (!run.succeeded || (keep_warnings(job, run.err, output, error) &&
                                   cache_store_object(fresh, output, error)));
    folder_remove(scratch);
    return ran;
}

static const char *object_path(const struct compilation *job, const char *cache, const char *hash)
{
    return text_format("%s/%s.%s", cache, hash, job->is_library ? "so" : "o");
}

static bool attempt(struct compilation *job, GError **error)
{
    const char *cache = cache_folder("objects", error);
    job->output = job->message = NULL;
    if (!cache)
        return false;
    struct key key = {job->trust == TRUST_CONFINED ? NULL : manifest_recall(describe_build(job)),
                      false};
    if (key.hash && cache_has_object(object_path(job, cache, key.hash))) {
        job->output = object_path(job, cache, key.hash);
        return true;
    }
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    list_add(sources, job->source);
    if (job->helpers)
        g_ptr_array_extend(sources, (GPtrArray *)job->helpers, NULL, NULL);
    if (!find_key(job, sources, &key, error))
        return false;
    const char *output = object_path(job, cache, key.hash);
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
    return g_regex_match_simple(
               ":[0-9]+: (error|Error): |fatal error: .*(No such file|not found|Permission denied)|"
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
    control.folders = control.helpers = NULL;
    control.flags = control.macro_flags = NULL;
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
    g_autoptr(GString) said =
        job->output && job->purpose == FOR_OBSERVING ? file_read(warnings_file(job->output)) : NULL;
    job->warnings = said ? text_copy(said->str) : NULL;
    if (!job->message || is_about_the_source(job->message) || job->purpose != FOR_SCORE)
        return true;
    return require_working_compiler(job, error) && attempt(job, error);
}
