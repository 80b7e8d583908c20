/* lab.c - the malloc lab's interface over the simulated heap, and the same over a pool. */
#include "worker/allocator.h"
#include "worker/fault.h"
#include "worker/foreign.h"
#include "worker/heap.h"
#include "worker/library.h"
#include "worker/memlib.h"
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <string.h>

static void *init_function;

/* `team` has other shapes in some courses, so each field must point into the library. */
static void copy_team(void)
{
    char **team = library_find("team");
    const ElfW(Sym) *symbol = NULL;
    Dl_info info;
    if (!team || !dladdr1(team, &info, (void **)&symbol, RTLD_DL_SYMENT) || !symbol)
        return;
    mailbox->has_team = true;
    for (size_t i = 0; i < TEAM_FIELDS && i < symbol->st_size / sizeof *team; i++)
        if (dladdr(team[i], &info))
            strncpy(mailbox->team[i], team[i], TEXT_BYTES - 1);
}

static void load_with(const char *init)
{
    heap_prefault();
    foreign_forbid(library_open());
    init_function = library_require(init);
    allocator = (struct allocator){.malloc = library_require("mm_malloc"),
                                   .free = library_require("mm_free"),
                                   .realloc = library_find("mm_realloc"),
                                   .calloc = library_find("mm_calloc"),
                                   .memalign = library_find("mm_memalign"),
                                   .walk = library_find("mm_walk")};
    allocator.checker = job.checker == CHECKER_NONE ? NULL : library_find(job.checker_name);
    copy_team();
}

static void load_lab(void) { load_with("mm_init"); }
static void load_pool(void) { load_with("mm_init_pool"); }

static void unload(void)
{
    library_close();
    heap_wipe();
}

static bool call_init(void)
{
    if (job.init_failure == INIT_FAILS_AT_FALSE)
        return ((bool (*)(void))init_function)();
    /* Seoul National's mm_init takes a pointer, which may be NULL; the others ignore it. */
    int status = ((int (*)(void *))init_function)(NULL);
    return job.init_failure == INIT_FAILS_AT_MINUS_ONE ? status != -1 : status >= 0;
}

/* The pool is the whole heap. */
static bool call_init_pool(void)
{
    errno = ENOMEM;
    if (heap_limit() < job.heap_limit)
        fault_give_up("cannot reserve the pool");
    void *start = mem_sbrk((intptr_t)job.heap_limit);
    return ((int (*)(void *, size_t))init_function)(start, (size_t)job.heap_limit) >= 0;
}

static void begin_pass_with(bool (*init)(void))
{
    heap_reset();
    if (job.stop_pass == mailbox->progress.pass && job.stop_op == NO_OP)
        raise(SIGTRAP);
    if (!init())
        fault_raise(FAULT_INIT, NULL);
    mailbox->init_heap_bytes = heap_highest_bytes();
}

static void begin_lab_pass(void) { begin_pass_with(call_init); }
static void begin_pool_pass(void) { begin_pass_with(call_init_pool); }

static struct range reach(void) { return (struct range){heap_base(), heap_limit()}; }
static struct range room(void) { return (struct range){heap_base(), heap_bytes()}; }
static void count_address_pass(void) { mailbox->footprint_bytes = heap_highest_bytes(); }

#define OVER_THE_HEAP                                                                              \
    .prepare = heap_create, .unload = unload, .reach = reach, .room = room,                        \
    .repeats_addresses = true, .count_address_pass = count_address_pass

const struct interface interface_lab = {OVER_THE_HEAP, .load = load_lab,
                                        .begin_pass = begin_lab_pass};
const struct interface interface_pool = {OVER_THE_HEAP, .load = load_pool,
                                         .begin_pass = begin_pool_pass, .may_lack_realloc = true};
