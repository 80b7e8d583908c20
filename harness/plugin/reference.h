/* reference.h - the throughput that some courses score against, found as their drivers find it. */
#pragma once
#include <glib.h>

/* From the line for this CPU in such a file as throughputs.txt; or NAN. */
double reference_from_file(const char *path);

/* From the course's own reference program, which runs confined in `home`, once for each model of
 * CPU. NAN if that fails. */
double reference_from_program(const char *program, const char *home);
