/* backtrace.h - turns a fault's code offsets into functions, files and lines. */
#pragma once
#include "plugin/plugin.h"
#include "worker/protocol.h"

/* Sets the fault's `backtrace` and `source`, as far as the library's debug information goes. */
void backtrace_resolve(const struct plugin *plugin, const struct fault_note *note,
                       struct fault *fault);
