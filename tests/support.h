/* support.h - tests drive the real command line from a shell, each in an empty folder.
 *
 * In a command, `bench` is the build's, $SOURCE is the checkout, $BUILD its build folder and
 * $FIXTURES is tests/fixtures. An assertion that fails shows the last command and its output. */
#pragma once
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>

/* TEST(name) { ... } at the start of a line is a test. Its program runs the one that its argument
 * names, or else all, and CTest lists each apart. */
#define TEST(name)                                                                                 \
    static void name(void **state);                                                                \
    __attribute__((constructor)) static void add_##name(void) { add_test(#name, name); }           \
    static void name(G_GNUC_UNUSED void **state)
void add_test(const char *name, CMUnitTestFunction test);

/* Runs a bash command, with -e and pipefail, and asserts its exit status. Returns its stdout. */
const char *run(int status, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* These look at the last command's output. */
void assert_stdout_has(const char *text);
void assert_stderr_has(const char *text);
void assert_output_lacks(const char *text);
void assert_jq(const char *filter, const char *expected); /* compact, strings unquoted */

/* The command exits 2, prints nothing on stdout, and has `cause` in its one line on stderr. */
void assert_refused(const char *command, const char *cause);

/* Makes the folders too. */
void write_file(const char *path, const char *text);

/* Writes an allocator: fixtures/buggy.c with that bug switched on, or with none for "NONE". */
void write_buggy(const char *path, const char *bug);

/* A trace in which request 3, on line 4, sets the bug off. */
#define TRIGGER_TRACE "a 0 40\na 1 100\na 2 8\na 3 777\nr 1 300\nc 4 50\nf 0\nf 1\nf 3\n"

/* Each skips the test, saying why, if the thing is absent. With BENCH_TESTS_STRICT set, all but the
 * first fail it instead. */
void need_lab_traces(void); /* the course's own, in the folder $BENCH_LAB_TRACES */
void need_32_bit(void);
void need_sandbox(void);
void need_command(const char *command); /* one that must succeed here */
