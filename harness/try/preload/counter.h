/* counter.h - how a program tells its tracer that it has asked malloc for so many more bytes: by
 * madvise(NULL, bytes, COUNTER_ADVICE), which the kernel refuses. */
#pragma once

#define COUNTER_FILE "counter.so"
enum { COUNTER_ADVICE = 0x62656e63 };
