#include "supervise/trouble.h"
#include "util/error.h"
#include "util/files.h"
#include "util/machine.h"
#include "util/shortage.h"
#include <errno.h>
#include <signal.h>
#include <sys/wait.h>

static const char *failure_of(const struct child *child)
{
    const struct mailbox *mailbox = child->mailbox;
    return text_format("%s: %s", mailbox_text(mailbox->failure),
                       shortage_explain((int)(mailbox->failure_errno % 4096), NULL));
}

static void exit_on_shortage_in(const char *complaint)
{
    int number = shortage_named_in(complaint, g_get_tmp_dir());
    if (number)
        fatal("a worker cannot load what it needs", shortage_explain(number, NULL));
}

bool trouble_was_killed(const struct child *child)
{
    int signal = WIFSIGNALED(child->wait_status) ? WTERMSIG(child->wait_status) : 0;
    return !child->verdict && (signal == SIGKILL || signal == SIGTERM || signal == SIGINT ||
                               signal == SIGHUP || signal == SIGXCPU);
}

void trouble_exit_if_unstarted(const struct child *child)
{
    if (*child->mailbox->failure)
        fatal("a worker did not start", failure_of(child));
    exit_on_shortage_in(g_strchomp(child->output->str));
    if (!child->subject.plugin->preload) /* the only kind of allocator that has run yet */
        fatal("a worker did not start", child->output->str);
}

/* What the machine is short of, as an errno; or 0. */
static int find_killer(const struct child *child)
{
    if (!trouble_was_killed(child))
        return 0;
    if (machine_available_bytes() / 2 < child->subject.trace->peak_bytes + (64 << 20))
        return ENOMEM;
    return shortage_is_likely(ETIME, ".") ? ETIME : 0;
}

/* A submission can write what it likes in its mailbox, and must not be able to stop the class. So
 * what it says counts only beside something that we see ourselves. */
void trouble_exit_if_ended(const struct child *child)
{
    const struct mailbox *mailbox = child->mailbox;
    const struct plugin *plugin = child->subject.plugin;
    const char *library = child->job.path;
    const char *what = text_format("cannot run %s on %s", plugin->name, child->subject.trace->name);
    uint64_t wanted = child->job.heap_limit ? child->job.heap_limit : UINT32_MAX / 4;
    if (*mailbox->failure && plugin->trust == TRUST_FULL)
        fatal(what, failure_of(child));
    if (mailbox->fault.kind == FAULT_BUILD && *library == '/' && !path_is_file(library))
        fatal(library, "it was deleted during the run; run it again");
    if (mailbox->fault.kind == FAULT_BUILD)
        exit_on_shortage_in(mailbox_text(mailbox->fault.text));
    if (mailbox->heap.refused > 0 && mailbox->heap.limit < wanted &&
        shortage_is_likely(ENOMEM, "."))
        fatal("cannot give the allocator its whole heap", shortage_explain(ENOMEM, NULL));
    if (find_killer(child))
        fatal(what, shortage_explain(find_killer(child), NULL));
}
