/* feedback.h - what a teacher hands back, from a results file with one allocator. Each function
 * appends its text. A submission with a fault scores 0 where a format needs a number. */
#pragma once
#include "model/results.h"

void feedback_as_text(const struct results *results, GString *out);
void feedback_as_gradescope(const struct results *results, GString *out);
void feedback_as_autolab(const struct results *results, GString *out);
