#include "record/meter.h"
#include "util/clock.h"
#include "util/procfs.h"

struct meter_reading meter_read(pid_t pid, uint64_t ms)
{
    char text[PROCFS_BYTES];
    procfs_read(pid, "status", text);
    clockid_t clock = 0;
    return (struct meter_reading){
        .ms = ms,
        .anonymous_bytes = procfs_bytes(text, "\nRssAnon:"),
        .mapped_bytes = procfs_bytes(text, "\nRssFile:") + procfs_bytes(text, "\nRssShmem:"),
        .high_water_bytes = procfs_bytes(text, "\nVmHWM:"),
        .cpu_ns = clock_getcpuclockid(pid, &clock) == 0 ? clock_read_ns(clock) : 0};
}

void meter_add(struct meter *meter, struct meter_reading reading)
{
    const struct meter_reading *last = &meter->last;
    if (reading.anonymous_bytes < 0)
        return;
    meter->peak_bytes = MAX(meter->peak_bytes, reading.anonymous_bytes);
    /* A new high-water mark was set since the last reading, however briefly. */
    if (reading.high_water_bytes > last->high_water_bytes)
        meter->peak_bytes =
            MAX(meter->peak_bytes,
                reading.high_water_bytes - MAX(reading.mapped_bytes, last->mapped_bytes));
    meter->area += (double)(last->anonymous_bytes + reading.anonymous_bytes) / 2 *
                   (double)(reading.ms - last->ms);
    meter->last = reading;
}

void meter_report(const struct meter *meter, uint64_t start_cpu_ns, struct witness *witness)
{
    const struct meter_reading *last = &meter->last;
    if (!meter->peak_bytes)
        return;
    witness->peak_rss_bytes = meter->peak_bytes;
    witness->end_bytes = last->anonymous_bytes;
    if (last->ms)
        witness->mean_rss_bytes = (int64_t)(meter->area / (double)last->ms);
    if (last->cpu_ns > start_cpu_ns)
        witness->cpu_ms = (int64_t)((last->cpu_ns - start_cpu_ns + 500000) / 1000000);
}
