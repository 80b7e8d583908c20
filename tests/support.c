#include "support.h"
#include "util/files.h"
#include "util/list.h"
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct outcome {
    const char *command, *out, *err;
    int status;
};

static struct outcome last;
static const char *sandbox;
static struct CMUnitTest tests[100];
static size_t test_count;
static bool has_skipped;

/* Through a link, so that commands need no quotes even if the checkout's path has a space. */
static void export_link(const char *variable, const char *target)
{
    const char *link = path_join(sandbox, variable);
    assert_int_equal(symlink(target, link), 0);
    g_setenv(variable, link, TRUE);
}

static int enter_folder(void **state)
{
    (void)state;
    sandbox = text_take(g_dir_make_tmp("bench-test-XXXXXX", NULL));
    const char *bin = path_join(sandbox, "bin"), *work = path_join(sandbox, "work");
    static const char *path;
    path = path ? path : g_intern_string(g_getenv("PATH"));
    g_setenv("PATH", text_format("%s:%s", bin, path), TRUE);
    g_setenv("XDG_CACHE_HOME", path_join(sandbox, "cache"), TRUE);
    export_link("SOURCE", SOURCE_DIR);
    export_link("BUILD", BINARY_DIR);
    export_link("FIXTURES", SOURCE_DIR "/tests/fixtures");
    g_setenv("LC_ALL", "C", TRUE);
    /* A sanitizer's report fails the test, whatever the command's exit status was taken for. */
    g_setenv("ASAN_OPTIONS", text_format("log_path=%s/sanitizer", sandbox), TRUE);
    g_setenv("UBSAN_OPTIONS", "exitcode=99", TRUE);
    g_setenv("G_SLICE", "always-malloc", TRUE);
    return g_mkdir_with_parents(bin, 0700) || g_mkdir_with_parents(work, 0700) || chdir(work) ||
           symlink(BINARY_DIR "/bin/malloc-bench", path_join(bin, "bench"));
}

static int leave_folder(void **state)
{
    (void)state;
    bool has_report = false;
    g_autoptr(GPtrArray) names = folder_list(sandbox, NULL);
    list_each (const char, name, names)
        if (g_str_has_prefix(name, "sanitizer.")) {
            g_autoptr(GString) report = file_read(path_join(sandbox, name));
            fputs(report->str, stderr);
            has_report = true;
        }
    folder_remove(sandbox);
    return chdir("/") || has_report;
}

static struct outcome shell(const char *command)
{
    const char *argv[] = {"timeout", "300", "bash", "-eo", "pipefail", "-c", command, NULL};
    char *out = NULL, *err = NULL;
    int status = 0;
    assert_true(g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &out, &err,
                             &status, NULL));
    return (struct outcome){command, text_take(out), text_take(err),
                            WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status)};
}

static void expect(bool holds, const char *expectation)
{
    if (holds)
        return;
    fprintf(stderr, "$ %s\n[exit %d]\n%.6000s\n[stderr]\n%.6000s\n", last.command, last.status,
            last.out, last.err);
    fail_msg("expected %s", expectation);
}

const char *run(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    last = shell(text_take(g_strdup_vprintf(format, arguments)));
    va_end(arguments);
    expect(last.status == status, text_format("exit status %d", status));
    return last.out;
}

void assert_stdout_has(const char *text) { expect(strstr(last.out, text), text); }
void assert_stderr_has(const char *text) { expect(strstr(last.err, text), text); }

void assert_output_lacks(const char *text)
{
    expect(!strstr(last.out, text) && !strstr(last.err, text), text_format("no %s", text));
}

void assert_jq(const char *filter, const char *expected)
{
    const char *input = path_join(sandbox, "last.json");
    write_file(input, last.out);
    /* jq 1.7 prints 1.0 as it was written, unless it has been computed with. */
    const char *program =
        text_format("(%s) | walk(if type == \"number\" then . + 0 else . end)", filter);
    struct outcome jq =
        shell(text_format("jq -cr %s %s", text_take(g_shell_quote(program)), input));
    expect(jq.status == 0 && strcmp(jq.out, text_format("%s\n", expected)) == 0,
           text_format("%s to be %s, not %s%s", filter, expected, jq.out, jq.err));
}

void assert_refused(const char *command, const char *cause)
{
    run(2, "%s", command);
    assert_stderr_has(cause);
    expect(!*last.out && strchr(last.err, '\n')[1] == '\0', "one line, on stderr");
}

void write_file(const char *path, const char *text)
{
    assert_int_equal(g_mkdir_with_parents(path_folder(path), 0777), 0);
    assert_true(g_file_set_contents(path, text, -1, NULL));
}

void write_buggy(const char *path, const char *bug)
{
    write_file(path, text_format("#define BUG %s\n#include \"%s/tests/fixtures/buggy.c\"\n", bug,
                                 SOURCE_DIR));
}

static void skip_without(const char *command)
{
    if (shell(command).status != 0) {
        print_message("skipped, because this fails here: %s\n", command);
        has_skipped = true;
        skip();
    }
}

void need_command(const char *command)
{
    if (g_getenv("BENCH_TESTS_STRICT"))
        run(0, "%s", command);
    else
        skip_without(command);
}

void need_lab_traces(void) { skip_without("test -d \"$BENCH_LAB_TRACES\""); }
void need_32_bit(void) { need_command("test -x $BUILD/lib/malloc-bench/worker32"); }
void need_sandbox(void) { need_command("bwrap --unshare-all --ro-bind / / true"); }

void add_test(const char *name, CMUnitTestFunction test)
{
    g_assert(test_count < G_N_ELEMENTS(tests));
    tests[test_count++] = (struct CMUnitTest){name, test, enter_folder, leave_folder, NULL};
}

int main(int argc, char **argv)
{
    size_t count = 0;
    for (size_t i = 0; i < test_count; i++)
        if (argc == 1 || strcmp(tests[i].name, argv[1]) == 0)
            tests[count++] = tests[i];
    if (!count || _cmocka_run_group_tests(argv[0], tests, count, NULL, NULL))
        return EXIT_FAILURE;
    return has_skipped ? SKIP_STATUS : EXIT_SUCCESS;
}
