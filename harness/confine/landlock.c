#include "confine/landlock.h"
#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    ALL_RIGHTS = 2 * LANDLOCK_ACCESS_FS_MAKE_SYM - 1,
    FILE_RIGHTS =
        LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE,
    READING =
        LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR,
    WRITING = LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_MAKE_REG |
              LANDLOCK_ACCESS_FS_REMOVE_FILE,
};

static int ruleset = -1;

static bool begin(void)
{
    uint64_t handled = ALL_RIGHTS;
    if (ruleset < 0)
        ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    return ruleset >= 0;
}

bool landlock_allow(const char *path, bool may_write)
{
    if (!begin())
        return false;
    struct landlock_path_beneath_attr rule = {READING | (may_write ? WRITING : 0),
                                              open(path, O_PATH | O_CLOEXEC)};
    struct stat status;
    if (rule.parent_fd < 0 || fstat(rule.parent_fd, &status) != 0)
        return errno == ENOENT;
    if (!S_ISDIR(status.st_mode))
        rule.allowed_access &= FILE_RIGHTS;
    return syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0 &&
           close(rule.parent_fd) == 0;
}

bool landlock_enforce(void)
{
    return begin() && syscall(SYS_landlock_restrict_self, ruleset, 0) == 0;
}
