#include "worker/allocator.h"
#include "worker/fault.h"
#include "worker/foreign.h"
#include "worker/heap.h"
#include "worker/pattern.h"
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

struct allocator allocator;

static void *library;
static struct link_map *library_map;
static void *init_function, *checker_function;
static int (*posix_memalign_function)(void **, size_t, size_t);

/* dlsym also searches a library's dependencies, and would quietly hand out glibc's malloc. */
static void *find(const char *name)
{
    void *symbol = dlsym(library, name);
    Dl_info info;
    struct link_map *owner = NULL;
    if (!symbol || !dladdr1(symbol, &info, (void **)&owner, RTLD_DL_LINKMAP))
        return NULL;
    return owner == library_map ? symbol : NULL;
}

static void *require(const char *name)
{
    void *symbol = find(name);
    if (!symbol) {
        snprintf(mailbox->fault.text, TEXT_BYTES, "it does not define %s", name);
        fault_raise(FAULT_BUILD, NULL);
    }
    return symbol;
}

static void *emulate_calloc(size_t count, size_t size)
{
    size_t bytes = count * size;
    char *payload = allocator.malloc(bytes);
    harness_enter();
    if (payload && !(pattern_gap(bytes) && heap_zero_pages(payload, bytes)))
        memset(payload, 0, bytes);
    harness_leave();
    return payload;
}

static size_t slack_for(uint64_t alignment)
{
    return alignment > job.alignment ? (size_t)alignment - job.alignment : 0;
}

static void *emulate_memalign(size_t alignment, size_t size)
{
    size_t slack = slack_for(alignment);
    return size > SIZE_MAX - slack ? NULL : allocator.malloc(size + slack);
}

static void *call_posix_memalign(size_t alignment, size_t size)
{
    void *payload = NULL;
    alignment = alignment < sizeof payload ? sizeof payload : alignment;
    return posix_memalign_function(&payload, alignment, size) == 0 ? payload : NULL;
}

/* Some courses leave realloc out, so its absence is a fault only on a trace that needs it. */
static void *missing_realloc(void *payload, size_t size)
{
    (void)payload, (void)size;
    fault_raise(FAULT_BUILD, "it does not define realloc, which this trace needs");
}

static void *idle_malloc(size_t size)
{
    (void)size;
    return &allocator;
}

static void idle_free(void *payload) { (void)payload; }

static void *idle_realloc(void *payload, size_t size)
{
    (void)payload;
    return idle_malloc(size);
}

static void *idle_pair(size_t first, size_t size) { return idle_malloc(first + size); }

/* `team` has other shapes in some courses, so each field must point into the library. */
static void copy_team(void)
{
    char **team = find("team");
    const ElfW(Sym) *symbol = NULL;
    Dl_info info;
    if (!team || !dladdr1(team, &info, (void **)&symbol, RTLD_DL_SYMENT) || !symbol)
        return;
    mailbox->has_team = true;
    for (size_t i = 0; i < TEAM_FIELDS && i < symbol->st_size / sizeof *team; i++)
        if (dladdr(team[i], &info))
            strncpy(mailbox->team[i], team[i], TEXT_BYTES - 1);
}

static int note_code(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size, (void)context;
    if (object->dlpi_addr != library_map->l_addr)
        return 0;
    uintptr_t end = 0;
    for (int i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_LOAD)
            end = object->dlpi_phdr[i].p_vaddr + object->dlpi_phdr[i].p_memsz;
    fault_set_code(object->dlpi_addr, object->dlpi_addr, object->dlpi_addr + end);
    return 1;
}

static void bind_lab(void)
{
    foreign_forbid(library_map);
    init_function = require("mm_init");
    allocator = (struct allocator){require("mm_malloc"), require("mm_free"),  find("mm_realloc"),
                                   find("mm_calloc"),    find("mm_memalign"), find("mm_walk")};
    if (job.checker != CHECKER_NONE)
        checker_function = find(job.checker_name);
    copy_team();
}

static void bind_libc(void)
{
    posix_memalign_function = find("posix_memalign");
    allocator = (struct allocator){.malloc = require("malloc"),
                                   .free = require("free"),
                                   .realloc = find("realloc"),
                                   .calloc = find("calloc")};
    allocator.memalign = posix_memalign_function ? call_posix_memalign : NULL;
}

void allocator_load(void)
{
    if (job.interface == INTERFACE_NONE) {
        allocator =
            (struct allocator){idle_malloc, idle_free, idle_realloc, idle_pair, idle_pair, NULL};
        return;
    }
    library = dlopen(job.path, RTLD_NOW);
    if (!library || dlinfo(library, RTLD_DI_LINKMAP, &library_map) != 0)
        fault_raise(FAULT_BUILD, dlerror());
    dl_iterate_phdr(note_code, NULL);
    strncpy(mailbox->served_by, library_map->l_name, PATH_BYTES - 1);
    job.interface == INTERFACE_LAB ? bind_lab() : bind_libc();

    if (!allocator.realloc)
        allocator.realloc = missing_realloc;
    if (!allocator.calloc) {
        allocator.calloc = emulate_calloc;
        mailbox->emulated_kinds |= 1u << OP_CALLOC;
    }
    if (!allocator.memalign) {
        allocator.memalign = emulate_memalign;
        mailbox->emulated_kinds |= 1u << OP_MEMALIGN;
    }
}

void allocator_begin_pass(void)
{
    volatile struct progress *progress = &mailbox->progress;
    progress->op = NO_OP;
    progress->stage = STAGE_INIT;
    progress->pass++;
    if (init_function) {
        heap_reset();
        if (job.stop_pass == progress->pass && job.stop_op == NO_OP)
            raise(SIGTRAP);
        /* Seoul National's mm_init takes a pointer, which may be NULL; the others ignore it. */
        bool ready = job.init_returns_bool ? ((bool (*)(void))init_function)()
                                           : ((int (*)(void *))init_function)(NULL) >= 0;
        if (!ready)
            fault_raise(FAULT_INIT, NULL);
    }
    progress->stage = STAGE_REQUEST;
}

/* A bool is true for a sound heap, and a negative number never is. Beyond that the labs disagree on
 * what an int means, so the answer for the first, empty heap is taken to mean sound. */
static const char *lab_checker_objection(void)
{
    static bool asked, sound;
    if (job.checker == CHECKER_VOID) {
        ((void (*)(int))checker_function)(0);
        return NULL;
    }
    if (job.checker == CHECKER_BOOL)
        return ((bool (*)(int))checker_function)(0) ? NULL : "it returned false";
    int answer = ((int (*)(int))checker_function)(0);
    if (answer < 0)
        return "it returned a negative number";
    if (!asked)
        sound = answer;
    asked = true;
    return (answer != 0) == sound ? NULL : "its answer is not the one it gave for the empty heap";
}

void allocator_check_heap(void)
{
    if (!checker_function)
        return;
    mailbox->progress.stage = STAGE_HEAP_CHECK;
    const char *objection = job.checker == CHECKER_TEXT
                                ? ((const char *(*)(void))checker_function)()
                                : lab_checker_objection();
    if (objection)
        fault_raise(FAULT_HEAP_CHECK, objection);
    mailbox->progress.stage = STAGE_REQUEST;
}

uint64_t allocator_block_size(const struct op *op)
{
    bool padded = op->kind == OP_MEMALIGN && allocator.memalign == emulate_memalign;
    return op->size + (padded ? slack_for(UINT64_C(1) << op->align_log2) : 0);
}

uint64_t allocator_block_alignment(const struct op *op)
{
    uint64_t alignment = job.alignment;
    /* C asks for the alignment of any object that fits; production allocators give no more. */
    if (job.interface == INTERFACE_LIBC && op->size >= 2 * sizeof(size_t))
        alignment = 2 * sizeof(size_t);
    uint64_t asked = UINT64_C(1) << op->align_log2;
    return allocator.memalign != emulate_memalign && asked > alignment ? asked : alignment;
}

/* An allocator that asks the system for memory may be refused it, and then has no other answer. */
_Noreturn void allocator_returned_null(const struct op *op)
{
    enum { SLACK_BYTES = 64 << 20 };
    errno = ENOMEM;
    if (job.interface == INTERFACE_LIBC &&
        (op->size > SIZE_MAX / 2 ||
         mmap(NULL, (size_t)op->size + SLACK_BYTES, PROT_READ | PROT_WRITE,
              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED))
        fault_give_up("the system refuses the memory that the trace asks for");
    fault_raise(FAULT_NULL, NULL);
}

void allocator_free_leftover(void *payload)
{
    mailbox->progress.leftovers++;
    allocator.free(payload);
}
