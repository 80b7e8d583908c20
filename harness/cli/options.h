/* options.h - the options that several commands share, as argp children. Each takes a struct
 * choices as its input. */
#pragma once
#include "measure/inputs.h"
#include <argp.h>

extern const struct argp options_traces;   /* -f, -t, --suite */
extern const struct argp options_contract; /* --scoring, --bits, --heap-limit, --pool */
extern const struct argp options_work;     /* --work */
extern const struct argp options_timeout;  /* --timeout */
extern const struct argp options_timing;   /* --time, --check-only */
extern const struct argp options_score;    /* --reference-kops, --mean, --touch */

/* All of those, for a command that measures as a plain run does. */
extern const struct argp_child options_measuring[];

/* The first key that a command's own long options may use. */
enum { OPTION_OWN = 0x200 };

/* Call from a parser, with every key: it hands `choices` to each child and collects the arguments
 * in `choices->allocators`. Returns what the parser should for a key that is not its own. */
error_t options_default(int key, char *text, struct argp_state *state, struct choices *choices);

/* A number from `low` to `high`, or else a usage error that names `option`. */
double options_number(struct argp_state *state, const char *option, const char *text, double low,
                      double high);
uint64_t options_whole(struct argp_state *state, const char *option, const char *text);

/* Parses, printing --help or a usage error and exiting as need be. */
void options_parse(const struct argp *parser, int argc, char **argv, void *input);
