#include "util/parallel.h"
#include "util/list.h"
#include "util/text.h"
#include <glib.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

struct queue {
    atomic_size_t next;
    size_t count;
    atomic_uint seats;
    void (*job)(size_t, void *);
    void *context;
};

static _Thread_local bool is_in_job;
static _Thread_local unsigned seat;

unsigned parallel_seat(void) { return seat; }

static void *drain(void *data)
{
    struct queue *queue = data;
    bool was_in_job = is_in_job;
    is_in_job = was_in_job || queue->count > 1;
    for (size_t index; (index = queue->next++) < queue->count;) {
        TEXT_SCOPE;
        queue->job(index, queue->context);
    }
    is_in_job = was_in_job;
    return NULL;
}

static void *help(void *data)
{
    seat = ++((struct queue *)data)->seats;
    return drain(data);
}

size_t parallel_cores(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : (size_t)CPU_COUNT(&allowed);
}

void parallel_for(size_t count, void (*job)(size_t index, void *context), void *context)
{
    struct queue queue = {.count = count, .job = job, .context = context};
    size_t wanted = is_in_job ? 1 : MIN(parallel_cores(), count);
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    for (size_t i = 1; i < wanted; i++) /* fewer will do, if the machine has no more */
        list_add(threads, g_thread_try_new(NULL, help, &queue, NULL));
    drain(&queue);
    list_each (GThread, thread, threads)
        g_thread_join(thread);
}

struct tries {
    bool (*job)(size_t, void *, GError **);
    void *context;
    GError **errors;
};

static void try_one(size_t index, void *context)
{
    const struct tries *tries = context;
    tries->job(index, tries->context, &tries->errors[index]);
}

bool parallel_try(size_t count, bool (*job)(size_t index, void *context, GError **error),
                  void *context, GError **error)
{
    g_autofree GError **errors = g_new0(GError *, count);
    parallel_for(count, try_one, &(struct tries){job, context, errors});
    bool succeeded = true;
    for (size_t i = 0; i < count; i++)
        if (errors[i]) {
            g_propagate_error(succeeded ? error : NULL, errors[i]);
            succeeded = false;
        }
    return succeeded;
}
