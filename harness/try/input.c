#include "try/input.h"
#include "util/error.h"
#include "util/files.h"
#include "util/output.h"
#include "util/shortage.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool cannot_save(int number, GError **error)
{
    return fail(error, "cannot save the input in %s: %s", g_get_tmp_dir(),
                shortage_explain(number, "set TMPDIR, or give a file with --input"));
}

bool input_begin(struct input *input, const char *path, GError **error)
{
    int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
    *input = (struct input){.stream = fd, .file = -1};
    struct stat status = {0};
    if (path && (fd < 0 || fstat(fd, &status) != 0 || S_ISDIR(status.st_mode)))
        return fail(error, "--input %s: %s", path,
                    shortage_explain(fd < 0 ? errno : EISDIR, "name a file"));
    output_spare(path ? path : "/dev/stdin");
    if (S_ISREG(status.st_mode)) {
        *input = (struct input){.stream = -1, .file = fd};
        return true;
    }
    if (fd < 0 || isatty(fd) || (!path && path_is_same("/dev/stdin", "/dev/null"))) {
        input_clear(input);
        return true;
    }
    g_autofree char *name = g_build_filename(g_get_tmp_dir(), "bench-XXXXXX", NULL);
    input->file = g_mkstemp_full(name, O_RDWR | O_CLOEXEC, 0600);
    return (input->file >= 0 && unlink(name) == 0) || cannot_save(errno, error);
}

/* Its exit status is an errno. What the run has seen is always in the file. */
static _Noreturn void pump(const struct input *input, int to)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (char chunk[1 << 16];;) {
        poll(&(struct pollfd){input->stream, POLLIN, 0}, 1, -1);
        ssize_t length = read(input->stream, chunk, sizeof chunk);
        if (length > 0 && !file_write_all(input->file, chunk, (size_t)length))
            _exit(errno);
        if (length > 0 ? !file_write_all(to, chunk, (size_t)length) : !length || errno != EAGAIN)
            _exit(0);
    }
}

int input_open(struct input *input)
{
    if (input->file < 0)
        return -1;
    int ends[2] = {-1, -1};
    if (input->stream < 0) { /* opened anew, so that each run has its own position */
        ends[0] = open(text_format("/proc/self/fd/%d", input->file), O_RDONLY | O_CLOEXEC);
        require(ends[0] >= 0, "cannot open the input again");
        return ends[0];
    }
    require(pipe2(ends, O_CLOEXEC) == 0 && (input->pump = fork()) >= 0, "cannot pass the input on");
    if (!input->pump)
        pump(input, ends[1]);
    close(ends[1]);
    close(input->stream);
    input->stream = -1;
    return ends[0];
}

bool input_finish_saving(struct input *input, GError **error)
{
    int status = 0;
    if (input->pump) {
        kill(input->pump, SIGKILL);
        waitpid(input->pump, &status, 0);
    }
    input->pump = 0;
    return !WIFEXITED(status) || !WEXITSTATUS(status) || cannot_save(WEXITSTATUS(status), error);
}

bool input_is_empty(const struct input *input) { return lseek(input->file, 0, SEEK_END) <= 0; }

void input_clear(struct input *input)
{
    input_finish_saving(input, NULL);
    if (input->stream >= 0)
        close(input->stream);
    if (input->file >= 0)
        close(input->file);
    input->stream = input->file = -1;
}
