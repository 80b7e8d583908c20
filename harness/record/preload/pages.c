#include "record/preload/pages.h"
#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* No two large blocks start in one granule, so a table by granule needs no lock. */
enum { GRANULE_LOG2 = 15, LEAF_LOG2 = 17, ROOT_LOG2 = 48 - GRANULE_LOG2 - LEAF_LOG2 };
static_assert(1 << GRANULE_LOG2 <= LARGE_BLOCK_BYTES, "one block a granule");
static struct entry {
    void *_Atomic block;
    struct watched watched;
} * _Atomic leaves[1 << ROOT_LOG2];

/* A program that keeps reusing large blocks would spend its time faulting them in again, or waiting
 * for looks. So each has a share of the time. A block that is not dropped counts what earlier ones
 * wrote there too. */
enum { ALLOWANCE_NS = 30000000, SHARE = 12, FAULT_NS = 1000 };
static _Atomic uint64_t dropping_ns, looking_ns;

/* Memory peaks just before it falls, so that is when `bench` should count every other block. */
enum { LOOK_EVERY_BYTES = 1 << 20 };
static _Atomic uint64_t released_bytes;

static struct entry *_Atomic *leaf_of(uintptr_t address)
{
    return &leaves[(address >> (GRANULE_LOG2 + LEAF_LOG2)) % (1 << ROOT_LOG2)];
}

static size_t index_of(uintptr_t address) { return (address >> GRANULE_LOG2) % (1 << LEAF_LOG2); }

static bool enter(void *block, struct watched watched)
{
    uintptr_t address = (uintptr_t)block;
    size_t bytes = sizeof(struct entry) << LEAF_LOG2;
    if (!*leaf_of(address)) {
        void *leaf = (void *)syscall(SYS_mmap, NULL, bytes, PROT_READ | PROT_WRITE,
                                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1L, 0L);
        if (leaf == MAP_FAILED)
            return false;
        if (!atomic_compare_exchange_strong(leaf_of(address), &(struct entry *){NULL}, leaf))
            syscall(SYS_munmap, leaf, bytes);
    }
    struct entry *entry = &(*leaf_of(address))[index_of(address)];
    entry->watched = watched;
    entry->block = block;
    return true;
}

static uint64_t page_bytes(void) { return (uint64_t)getpagesize(); }

/* All of them, where the system does not tell. `*whole` are known from the start, and that number
 * is brought up to date: a block that grows in small steps is then not counted anew each time. */
static uint64_t count_resident(struct inner_pages pages, size_t *whole)
{
    unsigned char states[1024];
    uint64_t resident = *whole < pages.count ? *whole : pages.count;
    *whole = resident;
    for (uint64_t done = resident; done < pages.count; done += sizeof states) {
        uint64_t count = pages.count - done < sizeof states ? pages.count - done : sizeof states;
        if (syscall(SYS_mincore, (pages.first + done) * page_bytes(), count * page_bytes(), states))
            return pages.count;
        for (uint64_t i = 0; *whole == done + i && i < count && states[i] & 1; i++)
            ++*whole;
        for (uint64_t i = 0; i < count; i++)
            resident += states[i] & 1;
    }
    return resident;
}

static bool can_afford(const struct channel *channel, uint64_t spent_ns)
{
    return spent_ns < ALLOWANCE_NS + (emit_now_ns() - channel->start_ns) / SHARE;
}

static void drop(struct inner_pages pages)
{
    uint64_t resident = count_resident(pages, &(size_t){0});
    if (resident) {
        dropping_ns += (resident + 2) * FAULT_NS;
        syscall(SYS_madvise, pages.first * page_bytes(), pages.count * page_bytes(), MADV_DONTNEED);
    }
}

void pages_begin(void *block, struct watched watched, size_t kept_bytes)
{
    int saved_errno = errno;
    const struct channel *channel = emit_channel();
    uintptr_t address = (uintptr_t)block;
    size_t size = watched.size;
    if (channel && enter(block, watched) && kept_bytes < size && can_afford(channel, dropping_ns))
        drop(inner_pages_of(address + kept_bytes, size - kept_bytes, page_bytes()));
    errno = saved_errno;
}

static __attribute__((noinline)) void report(void *block, struct watched *watched)
{
    int saved_errno = errno;
    const struct channel *channel = emit_channel();
    uint64_t resident = count_resident(
        inner_pages_of((uintptr_t)block, watched->size, page_bytes()), &watched->whole_pages);
    uint64_t bytes = resident * page_bytes();
    if (channel && atomic_fetch_add(&released_bytes, bytes) + bytes >= LOOK_EVERY_BYTES &&
        can_afford(channel, looking_ns)) {
        uint64_t start_ns = emit_now_ns();
        released_bytes = 0;
        emit_look(block);
        looking_ns += emit_now_ns() - start_ns;
    } else {
        emit(EVENT_WRITTEN, block, 0, resident);
    }
    errno = saved_errno;
}

struct watched pages_end(void *block)
{
    struct entry *leaf = *leaf_of((uintptr_t)block);
    struct entry *entry = leaf ? &leaf[index_of((uintptr_t)block)] : NULL;
    if (!entry || entry->block != block)
        return (struct watched){0};
    struct watched watched = entry->watched;
    entry->block = NULL;
    report(block, &watched);
    return watched;
}
