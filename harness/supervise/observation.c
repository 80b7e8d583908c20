#include "supervise/observation.h"
#include "supervise/describe.h"
#include "util/text.h"

enum { ROOM = 1500000 };
static_assert(OBSERVE_HARM_ALONE == NO_OP && ACCESS_IN_INIT == NO_OP, "as a worker spells them");

static void take_accesses(struct observation *observation, const struct child *child)
{
    uint32_t count = (uint32_t)MIN(child->mailbox->access_count, ROOM);
    observation->is_cut_short = count == ROOM;
    observation->accesses = g_new(struct access, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        struct access access = mailbox_accesses(child->mailbox)[i];
        bool is_in_range = access.op == NO_OP || access.op < child->job.op_count;
        if (access.kind < ACCESS_KINDS && is_in_range)
            observation->accesses[observation->count++] = access;
    }
}

struct observation *observation_make(struct subject subject, const struct check_options *options,
                                     uint32_t reads_from)
{
    TEXT_SCOPE;
    struct job job = job_for(subject);
    job.access_room = ROOM;
    job.check_every = options->checker_every;
    job.reads_from = reads_from;
    job.spare_bytes += job.spare_bytes ? ROOM * sizeof(struct access) : 0;
    g_autoptr(Child) child = child_start(subject, &job, options->limits);
    struct observation *observation = g_new0(struct observation, 1);
    if (!child_run(child, COMMAND_CHECK))
        observation->fault = describe_fault(child, WITHOUT_BACKTRACE);
    const struct mailbox *mailbox = child->mailbox;
    observation->heap_base = mailbox->heap.base;
    observation->heap_bytes = mailbox->heap.bytes;
    observation->library_start = mailbox->library_start;
    observation->library_end = mailbox->library_end;
    take_accesses(observation, child);
    return observation;
}

void observation_free(struct observation *observation)
{
    g_clear_pointer(&observation->fault, fault_free);
    g_free(observation->accesses);
    g_free(observation);
}
