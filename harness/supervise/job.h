/* job.h - what a worker is told about its allocator, trace and heap. Private to this layer. */
#pragma once
#include "supervise/subject.h"
#include "worker/protocol.h"

/* The job for a plain check. Change what else is wanted before starting a worker on it. */
struct job job_for(struct subject subject);

/* What a confined worker may map besides its heap and trace, even for a short trace. */
enum { JOB_MARGIN_BYTES = 256 << 20 };

void job_make_cold(struct job *job, const struct trace *trace, enum replay_kind kind);
