/* meter.h - a recorded process's own memory and CPU time, from a reading every so often. */
#pragma once
#include "trace/witness.h"
#include <sys/types.h>

struct meter_reading {
    uint64_t ms;                           /* since the start */
    int64_t anonymous_bytes, mapped_bytes; /* resident; the first is -1 if the process is gone */
    int64_t high_water_bytes;              /* of both together */
    uint64_t cpu_ns;
};

struct meter {
    struct meter_reading last;
    int64_t peak_bytes;
    double area; /* bytes times milliseconds */
};

struct meter_reading meter_read(pid_t pid, uint64_t ms);
void meter_add(struct meter *meter, struct meter_reading reading);

/* Fills in the figures, if there was a reading. The process had used `start_cpu_ns` before. */
void meter_report(const struct meter *meter, uint64_t start_cpu_ns, struct witness *witness);
