/* proof.h - what a traced run shows of whether the allocator has any say in the program. */
#pragma once
#include "model/program.h"
#include "try/keeper.h"

/* Fails, naming the program and the cause, unless all but a small part of the command was served.
 * That part is noted in the findings. */
bool proof_of_service(const struct account *account, struct program *program, GError **error);

/* The same for a run with the counter: whether the program's memory comes from malloc at all. */
bool proof_of_use(const struct account *account, struct program *program, GError **error);
