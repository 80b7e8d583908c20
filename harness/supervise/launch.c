#include "supervise/launch.h"

#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include "util/sandbox.h"
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#define NO_WORKER "cannot start a worker"

static int create_mailbox(struct child *child)
{
    size_t steps = child->job.walk_op == NO_OP ? 0 : child->job.op_count;
    child->mailbox_bytes = sizeof(struct mailbox) + steps * sizeof(struct step_note) +
                           child->job.access_room * sizeof(struct access) +
                           child->job.has_tally * sizeof(struct tally_note);
    int fd = memfd_create("mailbox", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    require(fd >= 0 && ftruncate(fd, (off_t)child->mailbox_bytes) == 0 &&
                fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) == 0,
            NO_WORKER);
    child->mailbox = mmap(NULL, child->mailbox_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    require(child->mailbox != MAP_FAILED, NO_WORKER);
    child->mailbox->job = child->job;
    child->mailbox->progress.op = NO_OP;
    return fd;
}

/* The child's descriptor i is fds[i]. GLib's spawn loses one whose number is also a target. */
static pid_t spawn_with_fds(GPtrArray *argv, char **environment, int fds[FD_COUNT],
                            bool has_terminal)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (!has_terminal)
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDWR, 0);
    for (int i = 0; i < FD_COUNT; i++)
        if (fds[i] >= 0) {
            require((fds[i] = fcntl(fds[i], F_DUPFD_CLOEXEC, FD_COUNT)) >= 0, NO_WORKER);
            posix_spawn_file_actions_adddup2(&actions, fds[i], i);
        }
    pid_t child = 0;
    errno = posix_spawnp(&child, argv->pdata[0], &actions, NULL, (char **)argv->pdata, environment);
    require(errno == 0, NO_WORKER);
    posix_spawn_file_actions_destroy(&actions);
    for (int i = 0; i < FD_COUNT; i++)
        if (fds[i] >= 0)
            close(fds[i]);
    return child;
}

void launch(struct child *child, GPtrArray *argv, int output_fd)
{
    TEXT_SCOPE;
    const struct plugin *plugin = child->subject.plugin;
    int sockets[2];
    require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) == 0 &&
                setsockopt(sockets[0], SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) == 0,
            NO_WORKER);
    child->socket = sockets[0];
    int mailbox_fd = create_mailbox(child);
    const char *program = path_in_lib(text_format("worker%d", plugin->bits));
    sandbox_wrap(argv,
                 (struct sandbox){SANDBOX_WORKER, plugin->trust,
                                  .readable = (const char *[]){program, plugin->library, NULL}});
    list_add(argv, program);
    g_ptr_array_add(argv, NULL);
    g_auto(GStrv) environment =
        plugin_environment(plugin, g_environ_unsetenv(g_get_environ(), "LD_PRELOAD"));
    if (plugin->preload && output_fd >= 0)
        environment = g_environ_setenv(environment, "LD_PRELOAD", plugin->preload, TRUE);

    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); /* inherited; a worker that wants them clears it */
    int fds[FD_COUNT] = {-1,         output_fd,  output_fd,
                         sockets[1], mailbox_fd, child->subject.trace->fd};
    child->spawned = spawn_with_fds(argv, environment, fds, output_fd < 0);
    close(sockets[1]);
    close(mailbox_fd);
}

void launch_release(struct child *child)
{
    close(child->socket);
    munmap(child->mailbox, child->mailbox_bytes);
}
