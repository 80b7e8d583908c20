/* topic.h - the one allocator and trace that are explained, made ready for that. */
#pragma once
#include "measure/inputs.h"
#include "supervise/replay.h"

struct topic {
    struct subject subject;
    GPtrArray *ranking; /* of struct loss; empty if there was one trace */

    struct survey *survey; /* of a simulated heap */
    struct fault *filled;  /* if the heap fills, the subject's trace is ... */
    struct trace *prefix;  /* ... the requests before that */
    char *shortage;        /* what a smaller pool fails on; or NULL */
};

void topic_clear(struct topic *topic);
typedef struct topic Topic;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Topic, topic_clear)

/* Of several traces it keeps the worst. False with no error means a fault, which is in `faults`. */
bool topic_find(struct topic *topic, struct inputs *inputs, const struct choices *choices,
                GString *faults, GError **error);
