#include "worker/observe.h"
#include "worker/fault.h"
#include "worker/heap.h"
#include "worker/memlib.h"
#include <string.h>

/* Of many reads in a row, as in a search, only the first and the last few are kept. */
enum { FIRST_READS = 16, LAST_READS = 48, MAX_DEPTH = 64, SPELT_BYTES = 256, NEAR_BYTES = 4096 };

static const void *callers[MAX_DEPTH], *last_left;
static unsigned depth;

static struct access last_reads[LAST_READS];
static uint64_t reads_in_a_row;
static uint64_t unvalued; /* the first logged store that may not have been made yet */

static uint32_t site_of(const void *code)
{
    uintptr_t at = (uintptr_t)code;
    bool is_allocators = at > mailbox->library_start && at <= mailbox->library_end;
    return is_allocators ? (uint32_t)(at - mailbox->library_start - 1) : 0;
}

static uint64_t value_at(uint64_t address, uint32_t bytes)
{
    uint64_t value = 0;
    bool is_readable = address - (heap_base() - NEAR_BYTES) < heap_limit() + NEAR_BYTES ||
                       (address >= mailbox->library_start && address < mailbox->library_end);
    if (is_readable && bytes <= sizeof value)
        memcpy(&value, (const void *)(uintptr_t)address, bytes);
    return value;
}

static struct access describe(enum access_kind kind, uintptr_t address, size_t bytes,
                              const void *site)
{
    struct access access = {.address = address,
                            .bytes = bytes > UINT32_MAX ? UINT32_MAX : (uint32_t)bytes,
                            .op = mailbox->progress.op,
                            .kind = kind,
                            .pass = mailbox->progress.pass,
                            .sites = {site_of(site)}};
    for (unsigned i = 1; i < ACCESS_SITES && i <= depth && depth <= MAX_DEPTH; i++)
        access.sites[i] = site_of(callers[depth - i]);
    return access;
}

static void append(struct access access)
{
    if (mailbox->access_count < job.access_room)
        mailbox_accesses(mailbox)[mailbox->access_count++] = access;
}

/* A store is reported before it is made, so its value is fetched later. */
void observe_finish(void)
{
    for (; job.access_room && unvalued < mailbox->access_count; unvalued++) {
        struct access *access = &mailbox_accesses(mailbox)[unvalued];
        if (access->kind == ACCESS_WRITE || access->kind == ACCESS_COPY)
            access->value = value_at(access->address, access->bytes);
    }
    uint64_t later = reads_in_a_row > FIRST_READS ? reads_in_a_row - FIRST_READS : 0;
    for (uint64_t i = later > LAST_READS ? later - LAST_READS : 0; i < later; i++)
        append(last_reads[i % LAST_READS]);
    reads_in_a_row = 0;
}

static bool is_of_interest(uintptr_t address)
{
    uintptr_t stack = (uintptr_t)__builtin_frame_address(0);
    return address - stack > 1 << 20 && mailbox->progress.stage <= STAGE_REQUEST &&
           mailbox->progress.stage != STAGE_LOAD;
}

static void note_read(const void *at, size_t bytes, const void *site)
{
    if (job.reads_from == NO_OP || mailbox->progress.op < job.reads_from ||
        !is_of_interest((uintptr_t)at))
        return;
    struct access access = describe(ACCESS_READ, (uintptr_t)at, bytes, site);
    access.value = value_at(access.address, access.bytes);
    if (reads_in_a_row < FIRST_READS)
        append(access);
    else
        last_reads[(reads_in_a_row - FIRST_READS) % LAST_READS] = access;
    reads_in_a_row++;
}

static bool is_harmless(uintptr_t address, size_t bytes)
{
    return (address >= heap_base() && address + bytes <= heap_base() + heap_bytes()) ||
           (address >= mailbox->library_start && address < mailbox->library_end);
}

static void note_write(enum access_kind kind, const void *at, size_t bytes, const void *site)
{
    uintptr_t address = (uintptr_t)at;
    if (!job.access_room || !is_of_interest(address) ||
        (job.reads_from == NO_OP && is_harmless(address, bytes)))
        return;
    observe_finish();
    for (size_t done = 0, step = bytes > SPELT_BYTES ? bytes : 8; done < bytes; done += step)
        append(describe(kind, address + done, bytes - done < step ? bytes - done : step, site));
}

void observe_copy(const void *to, size_t bytes, const void *site)
{
    note_write(ACCESS_COPY, to, bytes, site);
}

void observe_return(const void *payload)
{
    if (!job.access_room)
        return;
    observe_finish();
    struct access access = describe(ACCESS_RETURN, (uintptr_t)payload, 0, NULL);
    access.value = heap_bytes();
    append(access);
}

/* What -fsanitize=thread, -fsanitize=bounds and -finstrument-functions make the compiler call. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#define SITE __builtin_return_address(0)
#define HOOKS(name, bytes)                                                                         \
    EXPORT void __tsan_##name##read##bytes(void *at) { note_read(at, bytes, SITE); }               \
    EXPORT void __tsan_##name##write##bytes(void *at) { note_write(ACCESS_WRITE, at, bytes, SITE); }
/* clang-format off */
HOOKS(, 1) HOOKS(, 2) HOOKS(, 4) HOOKS(, 8) HOOKS(, 16)
HOOKS(unaligned_, 2) HOOKS(unaligned_, 4) HOOKS(unaligned_, 8) HOOKS(unaligned_, 16)

EXPORT void __tsan_init(void) {}
/* clang-format on */
EXPORT void __tsan_read_range(void *at, size_t bytes) { note_read(at, bytes, SITE); }
EXPORT void __tsan_write_range(void *at, size_t bytes)
{
    note_write(ACCESS_WRITE, at, bytes, SITE);
}
EXPORT void __tsan_func_entry(void *caller) { callers[depth++ % MAX_DEPTH] = caller; }

EXPORT void __tsan_func_exit(void) { depth--; }

/* Unlike those two, this comes from functions that touch no memory too. */
EXPORT void __cyg_profile_func_exit(void *function, void *caller)
{
    (void)function, (void)caller;
    last_left = SITE;
}

EXPORT void __ubsan_handle_out_of_bounds(void *details, uintptr_t index)
{
    (void)details;
    struct access access = describe(ACCESS_OVERRUN, site_of(last_left), 0, SITE);
    access.value = (uint64_t)(int64_t)(int32_t)index;
    if (mailbox->progress.stage <= STAGE_REQUEST) {
        observe_finish();
        append(access);
    }
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
