/* The worker: holds one allocator and replays a trace on `bench`'s commands. See protocol.h. */
#include "worker/allocator.h"
#include "worker/check.h"
#include "worker/cold.h"
#include "worker/fault.h"
#include "worker/heap.h"
#include "worker/serve.h"
#include "worker/served.h"
#include "worker/timing.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static void *map_file(int fd, int protection, int flags)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || (uint64_t)status.st_size > SIZE_MAX / 2)
        return NULL;
    void *memory = mmap(NULL, (size_t)status.st_size, protection, flags, fd, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

/* An allocator that eats all memory must be the process that the kernel kills. */
static void volunteer_for_oom_kill(void)
{
    int fd = open("/proc/self/oom_score_adj", O_WRONLY);
    if (fd >= 0) {
        (void)!write(fd, "1000", 4);
        close(fd);
    }
}

/* Hard limits, which an allocator in a sandbox cannot raise again. */
static void limit_resources(void)
{
    uint64_t bytes = job_address_bytes(&job, heap_limit());
    errno = ENOMEM;
    struct rlimit space = {0};
    if (getrlimit(RLIMIT_AS, &space) || space.rlim_cur < bytes)
        fault_give_up("cannot give a submission its share of memory");
    if (setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes}) ||
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){12, 12}))
        fault_give_up("cannot limit the worker");
}

/* One buffered stream keeps the allocator's prints in order, and a flood of them cheap. */
static void buffer_output(void)
{
    static char buffer[1 << 16];
    setvbuf(stdout, buffer, job.stop_pass ? _IOLBF : _IOFBF, sizeof buffer);
    stderr = stdout;
}

/* Later passes would only repeat what the first one printed. Outside gdb, our input is /dev/null.
 */
static void discard_output(void)
{
    fflush(stdout);
    if (!job.stop_pass) {
        dup2(STDIN_FILENO, STDOUT_FILENO);
        dup2(STDIN_FILENO, STDERR_FILENO);
    }
}

static const struct op *ops;

static void map_trace(int fd)
{
    ops = map_file(fd, PROT_READ, MAP_PRIVATE | MAP_POPULATE);
    if (!ops)
        fault_give_up("cannot map the trace");
    close(fd);
}

static void take_next_job(int trace_fd)
{
    timing_forget();
    interface.unload();
    munmap((void *)ops, (size_t)trace_file_bytes(job.op_count, job.cue_count));
    job = mailbox->job;
    map_trace(trace_fd);
    allocator_load(ops);
}

static void renew(int trace_fd)
{
    dup2(trace_fd, FD_TRACE);
    execl(program_invocation_name, program_invocation_name, NULL);
    _exit(EXIT_FAILURE);
}

static void check(void)
{
    volunteer_for_oom_kill();
    if (job.replay_kind == REPLAY_PLAIN)
        check_payload_pass(ops);
    else
        cold_pass(ops);
    if (job.replay_kind > REPLAY_COLD)
        return;
    check_leftovers();
    discard_output();
    check_address_pass(ops);
}

static void obey(enum command command, int trace_fd)
{
    heap_set_checked(command == COMMAND_CHECK);
    if (command == COMMAND_CHECK) {
        check();
    } else if (command == COMMAND_TIME) {
        timing_turn(ops);
    } else if (command == COMMAND_LATENCY) {
        timing_latency(ops);
    } else if (command == COMMAND_SERVE) {
        discard_output();
        serve_pass(ops);
    } else if (command == COMMAND_NEXT) {
        take_next_job(trace_fd);
    } else if (command == COMMAND_RENEW) {
        renew(trace_fd);
    }
}

/* False when `bench` has no more to say. */
static bool receive(unsigned char *command, int *fd)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof *fd)];
    struct msghdr message = {.msg_iov = &(struct iovec){command, 1},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    if (recvmsg(FD_SOCKET, &message, 0) != 1)
        return false;
    if (CMSG_FIRSTHDR(&message))
        memcpy(fd, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof *fd);
    return true;
}

int main(void)
{
    /* If `bench` died before this call, the greeting below fails. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    mailbox = map_file(FD_MAILBOX, PROT_READ | PROT_WRITE, MAP_SHARED);
    if (!mailbox) {
        fputs("This program is started by `bench`.\n", stderr);
        return 2;
    }
    served_prepare();
    job = mailbox->job;
    interface_choose(job.interface);
    map_trace(FD_TRACE);
    closefrom(job.spare_bytes ? FD_TRACE : FD_MAILBOX);
    if (!job.stop_pass)
        setpgid(0, 0); /* `bench` kills the group, and with it whatever the allocator forked */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    /* `bench` starts workers with huge pages off, since a preloaded allocator runs before main. */
    if (!job.small_pages)
        prctl(PR_SET_THP_DISABLE, 0, 0, 0, 0);
    if (interface.prepare)
        interface.prepare();
    if (job.spare_bytes)
        limit_resources();
    buffer_output();
    fault_catch_all();

    unsigned char command = 0;
    for (bool loaded = false; write(FD_SOCKET, &command, 1) == 1; loaded = true) {
        int fd = -1;
        if (!receive(&command, &fd))
            break;
        if (!loaded)
            allocator_load(ops);
        obey(command, fd);
    }
    _exit(EXIT_SUCCESS);
}
