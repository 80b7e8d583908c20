/* core.h - keeps this thread on a core that nothing else is slowing down.
 *
 * A core's other hardware thread, which may belong to another virtual machine, can add three
 * quarters to a pass's CPU time, and no clock of ours shows it. A short probe does: it is compared
 * with the quickest that it has run on this model of CPU, which is kept in the cache. */
#pragma once
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

struct core {
    int number; /* that this thread is on */

    cpu_set_t allowed;
    uint64_t known_ns, best_ns; /* the probe's quickest, before this run and in it */
    double patience_ns;         /* what is left of the time for waiting and for repeats */
};

void core_begin(struct core *core, double patience_secs);
void core_end(struct core *core);

/* Whether the core is quiet just now. */
bool core_is_quiet(struct core *core);

/* Goes from core to core until one is quiet, or else until patience ends, and says which. */
bool core_find_quiet(struct core *core);

/* Takes the time of work that has to be repeated from patience. False if there was none left. */
bool core_spend(struct core *core, uint64_t ns);

/* The probe's time on a quiet core, as far as is known. */
uint64_t core_quiet_ns(const struct core *core);
