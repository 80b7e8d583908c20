/* sandbox.h - bubblewrap around other people's code, and around the tools that read it.
 *
 * Inside there is no network, no other process, and no file but the system's programs and libraries
 * and what the caller shows. Nothing is writable but what the caller shows so. */
#pragma once
#include <glib.h>
#include <stdbool.h>

/* Fails, with the package and the way to go without, unless a sandbox can really be made here. */
bool sandbox_require(GError **error);

/* Each of these appends to `argv` the words that go before the confined program's own. */

/* For the compiler and its kin: they see the NULL-terminated `readable` paths and may write in the
 * folder `writable`, if there is one. Memory, CPU time and file size are limited. */
void sandbox_wrap_tool(GPtrArray *argv, const char *const *readable, const char *writable);

/* For a program that needs libraries alone, under the seccomp filter that it gets as `filter_fd`.
 */
void sandbox_wrap_filtered(GPtrArray *argv, const char *const *readable, int filter_fd);
