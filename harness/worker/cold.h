/* cold.h - the payload pass as the program made it: on its threads, on its clock, and writing what
 * it wrote. It measures resident memory from start to end. */
#pragma once
#include "worker/protocol.h"

void cold_pass(const struct op *ops);
