#include "worker/interface.h"
#include "worker/allocator.h"

struct interface interface;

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

static void load_idle(void)
{
    allocator = (struct allocator){.malloc = idle_malloc,
                                   .free = idle_free,
                                   .realloc = idle_realloc,
                                   .calloc = idle_pair,
                                   .memalign = idle_pair};
}

static const struct interface interface_idle = {.load = load_idle};

void interface_choose(enum interface_id id)
{
    static const struct interface *const all[INTERFACE_COUNT] = {[INTERFACE_LAB] = &interface_lab,
                                                                 [INTERFACE_POOL] = &interface_pool,
                                                                 [INTERFACE_LIBC] = &interface_libc,
                                                                 [INTERFACE_IDLE] =
                                                                     &interface_idle};
    interface = *all[id];
}
