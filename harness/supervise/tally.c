#include "supervise/tally.h"
#include "supervise/child.h"
#include "util/text.h"

enum { SLOWDOWN = 20 };

static struct site site_at(const struct tally_note *note, size_t index)
{
    /* The worker rounds a return address down, so one byte less is within the call. */
    struct site site = {.offset = MAX(index * SITE_BYTES, 1) - 1,
                        .steps = note->steps[TALLY_INIT][index],
                        .copied_bytes = note->copied_bytes[index]};
    for (enum op_kind kind = 0; kind < OP_KINDS; kind++)
        site.steps += site.steps_by_kind[kind] = note->steps[kind][index];
    return site;
}

struct tally *tally_make(struct subject subject)
{
    TEXT_SCOPE;
    struct job job = job_for(subject);
    job.has_tally = true;
    if (!job.heap_address ||
        subject.plugin->bits == 32) /* some trees are balanced by a hash of the address */
        job.heap_address =
            subject.plugin->bits == 32 ? UINT64_C(0x60000000) : UINT64_C(0x800000000);
    struct time_limits limits = time_limits_of(subject.terms);
    g_autoptr(Child) child = child_start(
        subject, &job, (struct time_limits){SLOWDOWN * limits.pass_secs, limits.request_secs});
    if (!child_run(child, COMMAND_SERVE))
        return NULL;
    struct tally tally = {.sites = g_array_new(FALSE, FALSE, sizeof(struct site))};
    size_t count = MIN((child->mailbox->library_end - child->mailbox->library_start) / SITE_BYTES,
                       TALLY_SITES);
    for (size_t i = 0; i < count; i++) {
        struct site site = site_at(mailbox_tally(child->mailbox), i);
        tally.steps += site.steps;
        tally.copied_bytes += site.copied_bytes;
        if (site.steps || site.copied_bytes)
            g_array_append_val(tally.sites, site);
    }
    return g_memdup2(&tally, sizeof tally);
}

void tally_free(struct tally *tally)
{
    g_array_unref(tally->sites);
    g_free(tally);
}
