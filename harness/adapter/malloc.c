/* malloc.c - the C library's interface, under one lock. */
#include "adapter/adapter.h"
#include "adapter/lock.h"
#include <elf.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/single_threaded.h>
#include <unistd.h>

/* By this note, `bench try -o` knows a library that it may replace. */
#define MARK "bench adapter"
__attribute__((used, section(".note.bench"), aligned(4))) static const struct {
    Elf64_Nhdr header;
    char name[16];
} mark = {{sizeof MARK, 0, 1}, MARK};

static atomic_flag lock = ATOMIC_FLAG_INIT;

static __thread __attribute__((tls_model("initial-exec"))) struct {
    bool is_inside;  /* the allocator: it has called printf, say, which allocates */
    bool is_forking; /* it has the lock, and other fork handlers may allocate */
    bool has_locked;
} self;

static void before_fork(void)
{
    lock_take(&lock);
    self.is_forking = true;
}

static void after_fork(void)
{
    self.is_forking = false;
    lock_drop(&lock);
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(before_fork, after_fork, after_fork);
}

static inline void enter(void)
{
    self.has_locked = !__libc_single_threaded && !self.is_forking;
    if (self.has_locked)
        lock_take(&lock);
    self.is_inside = true;
}

static inline void leave(void)
{
    self.is_inside = false;
    if (self.has_locked)
        lock_drop(&lock);
}

static inline bool is_allocators(const void *block)
{
    return (uintptr_t)block - (uintptr_t)adapter_heap.base < adapter_heap.limit;
}

/* What the allocator itself asks for is never freed. Each block follows its size. */
static void *allocate_aside(size_t alignment, size_t size)
{
    static char room[256 << 10];
    static size_t used;
    size_t start = used + sizeof size;
    start += -((uintptr_t)room + start) & (alignment - 1);
    if (start + size > sizeof room)
        return NULL;
    used = start + size;
    memcpy(room + start - sizeof size, &size, sizeof size);
    return room + start;
}

static inline void *or_no_memory(void *block)
{
    if (!block)
        errno = ENOMEM;
    return block;
}

/* A replay has already shown that mm_init succeeds. */
__attribute__((cold)) static bool start(void)
{
    if (!adapter_map_heap())
        return false;
    mm_init(NULL);
    return true;
}

__attribute__((noinline)) static void *allocate(size_t alignment, size_t size)
{
    if (size > ADAPTER_MAX_BYTES || alignment > ADAPTER_MAX_BYTES - size)
        return or_no_memory(NULL);
    if (self.is_inside)
        return or_no_memory(allocate_aside(alignment, size));
    enter();
    void *block =
        adapter_heap.base || start() ? adapter_allocate(alignment, size ? size : 1) : NULL;
    leave();
    return or_no_memory(block);
}

/* Whether the allocator has started, and can be asked for just this size. */
static inline bool is_ordinary(size_t size)
{
    return size - 1 < ADAPTER_MAX_BYTES - ADAPTER_ALIGNMENT && adapter_heap.base;
}

/* With one thread and no call under way, the two commonest calls need not think of the lock. */
static inline bool is_alone(void) { return __libc_single_threaded && !self.is_inside; }

__attribute__((flatten)) void *malloc(size_t size)
{
    if (!is_ordinary(size) || !is_alone())
        return allocate(ADAPTER_ALIGNMENT, size);
    self.is_inside = true;
    void *block = adapter_allocate(ADAPTER_ALIGNMENT, size);
    self.is_inside = false;
    return or_no_memory(block);
}

__attribute__((noinline)) static void release(void *block)
{
    if (self.is_inside)
        return;
    enter();
    adapter_release(block);
    leave();
}

__attribute__((flatten)) void free(void *ptr)
{
    if (!is_allocators(ptr))
        return;
    if (!is_alone()) {
        release(ptr);
        return;
    }
    self.is_inside = true;
    adapter_release(ptr);
    self.is_inside = false;
}

size_t malloc_usable_size(void *ptr)
{
    if (!is_allocators(ptr))
        return ptr ? ((size_t *)ptr)[-1] : 0;
    if (self.is_inside)
        return adapter_size(ptr);
    enter();
    size_t size = adapter_size(ptr);
    leave();
    return size;
}

static size_t product(size_t count, size_t size)
{
    size_t bytes = 0;
    return __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes;
}

void *calloc(size_t nmemb, size_t size)
{
    size_t bytes = product(nmemb, size);
    if (!is_ordinary(bytes) || self.is_inside)
        return adapter_zeroed(allocate(ADAPTER_ALIGNMENT, bytes), bytes);
    enter();
    void *block = adapter_allocate_zeroed(bytes);
    leave();
    return or_no_memory(block);
}

static void *move(void *block, size_t size)
{
    void *moved = malloc(size);
    if (moved && block) {
        size_t old_size = malloc_usable_size(block);
        memcpy(moved, block, old_size < size ? old_size : size);
        free(block);
    }
    return moved;
}

void *realloc(void *ptr, size_t size)
{
    if (ptr && !size) {
        free(ptr);
        return NULL;
    }
    if (!is_allocators(ptr) || self.is_inside || size > ADAPTER_MAX_BYTES ||
        !adapter_can_resize(ptr))
        return move(ptr, size);
    enter();
    void *block = adapter_resize(ptr, size);
    leave();
    return or_no_memory(block);
}

void *reallocarray(void *ptr, size_t nmemb, size_t size)
{
    return realloc(ptr, product(nmemb, size));
}

void *memalign(size_t alignment, size_t size)
{
    size_t power = ADAPTER_ALIGNMENT;
    while (power < alignment && power < ADAPTER_MAX_BYTES)
        power *= 2;
    return allocate(power, size);
}

int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    if (alignment < sizeof(void *) || alignment & (alignment - 1))
        return EINVAL;
    void *block = memalign(alignment, size);
    if (block)
        *memptr = block;
    return block ? 0 : ENOMEM;
}

void *aligned_alloc(size_t alignment, size_t size) { return memalign(alignment, size); }
void *valloc(size_t size) { return memalign((size_t)getpagesize(), size); }

void *pvalloc(size_t size)
{
    size_t page = (size_t)getpagesize();
    return valloc(size > ADAPTER_MAX_BYTES ? size : (size + page - 1) / page * page);
}
