/* print.h - results on stdout, in the form that the user chose. */
#pragma once
#include "model/results.h"
#include <argp.h>

enum print_style { PRINT_TEXT, PRINT_JSON, PRINT_CSV };

/* For --json and --csv, which exclude each other. */
void print_choose(struct argp_state *state, enum print_style *chosen, enum print_style style);

/* With JSON or CSV, the failures go to stderr. */
void print_results(const struct results *results, enum print_style style, bool verbose);
