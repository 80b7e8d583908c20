#include "measure/pin.h"
#include <unistd.h>

cpu_set_t pin_to_idle_core(void)
{
    cpu_set_t allowed, one;
    CPU_ZERO(&allowed);
    CPU_ZERO(&one);
    sched_getaffinity(0, sizeof allowed, &allowed);
    usleep(50); /* the scheduler wakes a thread on an idle core, if there is one */
    int core = sched_getcpu();
    if (core >= 0)
        CPU_SET((size_t)core, &one);
    sched_setaffinity(0, sizeof one, &one);
    return allowed;
}

void pin_release(const cpu_set_t *allowed) { sched_setaffinity(0, sizeof *allowed, allowed); }
