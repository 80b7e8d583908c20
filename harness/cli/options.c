#include "cli/options.h"
#include "util/error.h"
#include "util/list.h"
#include "util/text.h"
#include <string.h>

enum {
    OPTION_SUITE = 0x100,
    OPTION_SCORING,
    OPTION_COURSE,
    OPTION_BITS,
    OPTION_HEAP_LIMIT,
    OPTION_POOL,
    OPTION_WORK,
    OPTION_TIMEOUT,
    OPTION_TIME,
    OPTION_CHECK_ONLY,
    OPTION_REFERENCE,
    OPTION_MEAN,
    OPTION_TOUCH,
};

static void refuse(struct argp_state *state, const char *option, const char *text,
                   const char *wanted)
{
    argp_failure(state, STATUS_USAGE, 0, "%s %s: give %s", option, text_name(text), wanted);
}

double options_number(struct argp_state *state, const char *option, const char *text, double low,
                      double high)
{
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    if (end == text || *end || !(number >= low && number <= high))
        refuse(state, option, text, text_format("a number from %.10g to %.10g", low, high));
    return number;
}

uint64_t options_whole(struct argp_state *state, const char *option, const char *text)
{
    guint64 number = 0;
    if (!g_ascii_string_to_unsigned(text, 10, 0, UINT64_MAX, &number, NULL))
        refuse(state, option, text, "a whole number");
    return number;
}

static int64_t parse_size(struct argp_state *state, const char *option, const char *text)
{
    uint64_t bytes = 0;
    if (!text_parse_size(text, &bytes) || !bytes)
        refuse(state, option, text, "a size such as 65536, 512K, 20M or 2G");
    return (int64_t)bytes;
}

static error_t parse_shared(int key, char *text, struct argp_state *state)
{
    struct choices *choices = state->input;
    switch (key) {
    case 'f':
        list_add(choices->files, text);
        break;
    case 't':
        list_add(choices->folders, text);
        break;
    case OPTION_SUITE:
        list_add(choices->suites, text);
        break;
    case OPTION_SCORING:
        choices->scoring = text;
        break;
    case OPTION_COURSE:
        choices->course = text;
        break;
    case OPTION_BITS:
        if (strcmp(text, "32") != 0 && strcmp(text, "64") != 0)
            refuse(state, "--bits", text, "32 or 64");
        choices->bits = *text == '3' ? 32 : 64;
        break;
    case OPTION_HEAP_LIMIT:
        choices->heap_limit = parse_size(state, "--heap-limit", text);
        break;
    case OPTION_POOL:
        choices->pool_bytes = parse_size(state, "--pool", text);
        break;
    case OPTION_WORK:
        choices->work = true;
        break;
    case OPTION_TIMEOUT:
        choices->timeout = options_number(state, "--timeout", text, 0.01, 1e6);
        break;
    case OPTION_TIME:
        choices->time = options_number(state, "--time", text, 0.001, 3600);
        break;
    case OPTION_CHECK_ONLY:
        choices->check_only = true;
        break;
    case OPTION_REFERENCE:
        choices->reference_kops = options_number(state, "--reference-kops", text, 1, 1e9);
        break;
    case OPTION_MEAN:
        for (choices->mean = MEAN_TOTAL; strcmp(mean_words[choices->mean], text) != 0;)
            if (!mean_words[++choices->mean])
                refuse(state, "--mean", text, "total, harmonic or geometric");
        break;
    case OPTION_TOUCH:
        choices->touch = true;
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

#define GROUP(...)                                                                                 \
    {                                                                                              \
        .options = (const struct argp_option[]){__VA_ARGS__, {0}}, .parser = parse_shared          \
    }

const struct argp options_traces =
    GROUP({"file", 'f', "FILE", 0, "A trace; may be repeated", 0},
          {"traces", 't', "DIR", 0,
           "The course's standard traces if DIR has them, else every trace in DIR", 0},
          {"suite", OPTION_SUITE, "NAME", 0,
           "A bundled suite (default: the lab folder's own traces, else lab)", 0});

const struct argp options_contract = GROUP(
    {"scoring", OPTION_SCORING, "NAME", 0,
     "The lab's edition (default: the lab folder's, else csapp)", 0},
    {"course", OPTION_COURSE, "FILE", 0, "A course file (default: the lab folder's course.ini)", 0},
    {"bits", OPTION_BITS, "32|64", 0, "Word size (default: the lab's Makefile's, else 64)", 0},
    {"heap-limit", OPTION_HEAP_LIMIT, "SIZE", 0,
     "Size of the simulated heap, such as 64M (default: the scoring's, on course traces)", 0},
    {"pool", OPTION_POOL, "SIZE", 0,
     "For an allocator with mm_init_pool: this pool, not the smallest", 0});

const struct argp options_work =
    GROUP({"work", OPTION_WORK, NULL, 0,
           "Count the steps of each allocator that has a source, which no noise changes", 0});

const struct argp options_timeout =
    GROUP({"timeout", OPTION_TIMEOUT, "SECONDS", 0,
           "An allocator's time for one pass over a trace (30)", 0});

const struct argp options_timing = GROUP(
    {"time", OPTION_TIME, "SECONDS", 0, "Timing budget for each allocator", 0},
    {"check-only", OPTION_CHECK_ONLY, NULL, 0, "Validity and utilization, with no timing", 0});

const struct argp options_score =
    GROUP({"reference-kops", OPTION_REFERENCE, "KOPS", 0,
           "The course's reference throughput, for cmu2020 and psu", 0},
          {"mean", OPTION_MEAN, "KIND", 0, "Of the traces' Kops: total, harmonic or geometric", 0},
          {"touch", OPTION_TOUCH, NULL, 0, "Write the payloads in timed passes", 0});

const struct argp_child options_measuring[] = {
    {&options_traces, 0, NULL, 0}, {&options_contract, 0, NULL, 0}, {&options_score, 0, NULL, 0},
    {&options_timing, 0, NULL, 0}, {&options_timeout, 0, NULL, 0},  {0}};

static const struct argp *command_parser;

error_t options_default(int key, char *text, struct argp_state *state, struct choices *choices)
{
    const struct argp_child *children = command_parser->children;
    if (key == ARGP_KEY_INIT)
        for (size_t i = 0; children && children[i].argp; i++)
            state->child_inputs[i] = choices;
    else if (key == ARGP_KEY_ARG)
        list_add(choices->allocators, text);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

void options_parse(const struct argp *parser, int argc, char **argv, void *input)
{
    command_parser = parser;
    argp_parse(parser, argc, argv, 0, NULL, input);
}
