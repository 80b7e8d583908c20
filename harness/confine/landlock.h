/* landlock.h - limits this process to some files. It uses Landlock's first ABI alone (Linux 5.13),
 * so it works the same on every kernel that has any. */
#pragma once
#include <stdbool.h>

/* Each is false, with errno set, if it fails. A path that does not exist is passed over. */
bool landlock_allow(const char *path, bool may_write);
bool landlock_enforce(void);
