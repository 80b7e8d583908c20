/* main.c - runs the named suites against the allocator that is linked in. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "live.h"
#include "test.h"
#include "test_heap.h"

static const struct suite {
    const char *name;
    void (*run)(void);
} suites[] = {
    {"workload", workload_suite}, {"limits", limits_suite}, {"extras", extras_suite},
    {"checker", checker_suite},   {"tags", tags_suite},     {"links", links_suite},
    {"heads", heads_suite},       {"order", order_suite},   {"quickfit", quickfit_suite},
    {"realloc", realloc_suite},
};

void test_fail(const char *file, int line, const char *problem)
{
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, problem);
    exit(EXIT_FAILURE);
}

void test_verify(const char *file, int line, const char *expected_rule)
{
    const char *expected = expected_rule ? expected_rule : "(sound)";
    const char *rule = mm_verify();
    const char *found = rule ? rule : "(sound)";
    if (strcmp(found, expected) == 0)
        return;
    fprintf(stderr, "expected: %s\n   found: %s\n", expected, found);
    test_fail(file, line, "mm_verify");
}

void test_run(const char *name, void (*test)(void))
{
    fprintf(stderr, "%s\n", name);
    live_start(TEST_HEAP_DEFAULT_BYTES);
    test();
}

static const struct suite *suite_find(const char *name)
{
    for (size_t i = 0; i < COUNT(suites); i++)
        if (strcmp(suites[i].name, name) == 0)
            return &suites[i];
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fprintf(stderr, "usage: %s SUITE...\n", argv[0]);
        return 2;
    }
    for (int i = 1; i < argc; i++) {
        const struct suite *suite = suite_find(argv[i]);
        if (suite) {
            suite->run();
        } else if (!policy_suite(argv[i])) {
            fprintf(stderr, "no suite is called %s\n", argv[i]);
            return 2;
        }
    }
    return 0;
}
