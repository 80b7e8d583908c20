/* test.h - a minimal test runner on libc alone, since there is no 32-bit cmocka. */
#pragma once
#include <stddef.h>

#include "mm.h"
#include "mm_extras.h"

#ifndef MM_ALIGN
#define MM_ALIGN 8
#endif

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Each of these ends the program with a message when it does not hold. */
#define CHECK(condition) ((condition) ? (void)0 : test_fail(__FILE__, __LINE__, #condition))
#define CHECK_SOUND() test_verify(__FILE__, __LINE__, NULL)
#define CHECK_BROKEN(rule) test_verify(__FILE__, __LINE__, rule)

/* Runs a test on a fresh heap of the default size. */
#define RUN(test) test_run(#test, test)

_Noreturn void test_fail(const char *file, int line, const char *problem);
void test_verify(const char *file, int line, const char *expected_rule);
void test_run(const char *name, void (*test)(void));

/* For every allocator. */
void workload_suite(void);
void limits_suite(void);
void extras_suite(void);
void checker_suite(void);

void tags_suite(void);  /* for the layout of common/block.h */
void links_suite(void); /* for the layout of common/lists.h */
void heads_suite(void); /* for seglist, whose list heads start the heap */
void order_suite(void); /* for explicit-addr */
void quickfit_suite(void);
void realloc_suite(void); /* for seglist_realloc */

/* For a variant, given the part of its name after the "-". False when it has no test. */
bool policy_suite(const char *variant);
