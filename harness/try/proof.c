#include "try/proof.h"
#include "util/error.h"
#include "util/list.h"
#include "util/text.h"

enum { SMALL_PART = 10 /* as a divisor */, TELLING_BYTES = 4 << 20 };

static void add_finding(struct program *program, const char *sentence)
{
    if (!list_has(program->findings, text_name(sentence)))
        texts_add(program->findings, text_name(sentence));
}

bool proof_of_service(const struct account *account, struct program *program, GError **error)
{
    const struct service_account *service = &account->trace.service;
    if (service->unserved_bytes > account->trace.memory.peak_bytes / SMALL_PART ||
        service->unserved_cpu_ns > account->cpu_ns / SMALL_PART)
        return fail(error, "%s", text_name(service->refusal));
    if (*service->refusal)
        add_finding(program, text_format("A small part of the command was not served: %s.",
                                         service->refusal));
    return true;
}

bool proof_of_use(const struct account *account, struct program *program, GError **error)
{
    const struct tracer_account *trace = &account->trace;
    uint64_t peak = (uint64_t)trace->memory.peak_bytes;
    if (*trace->service.linked)
        add_finding(
            program,
            text_format("Left to itself, the command uses %s. Every row here replaces that.",
                        trace->service.linked));
    if (account->leftovers && !program->load)
        add_finding(program, "The command leaves processes running. They were measured until it "
                             "ended, and then killed.");
    if (trace->malloc_bytes > peak / SMALL_PART)
        return true;
    const char *built_in = service_built_in(trace->service.largest);
    if (built_in && (peak > TELLING_BYTES || !trace->malloc_bytes))
        return fail(error,
                    "%s has %s linked in, and asks malloc for next to nothing; build it with "
                    "the C library's malloc",
                    text_name(trace->service.largest), built_in);
    if (peak > TELLING_BYTES)
        add_finding(
            program,
            text_format("The command asked malloc for about %s in all, and took %s. It gets "
                        "its memory in some other way, so an allocator can change little "
                        "(PHP: set USE_ZEND_ALLOC=0).",
                        text_size(trace->malloc_bytes), text_size(peak)));
    return true;
}
