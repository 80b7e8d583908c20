/* pick.h - which of a student's files is the allocator, and which go with it. */
#pragma once
#include "grade/scratch.h"
#include "grade/submission.h"

/* Sets the submission's own files and its handin, or else its problem. Any thread may call it. */
void pick_files(struct submission *submission, struct scratch *scratch);
