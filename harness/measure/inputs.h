/* inputs.h - a run's allocators, traces and terms, worked out from what the user asked for. */
#pragma once
#include "measure/choices.h"
#include "measure/traceset.h"
#include "supervise/subject.h"

struct inputs {
    GPtrArray *plugins; /* it owns them */
    struct traceset traces;
    struct terms terms;
};

void inputs_init(struct inputs *inputs);
void inputs_clear(struct inputs *inputs);
typedef struct inputs Inputs;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inputs, inputs_clear)

/* All of the steps below, with the default allocators if none is named. */
bool inputs_make(struct inputs *inputs, const struct choices *choices, GError **error);

/* Takes the plugin, and gives it a name of its own. NULL stays NULL. */
struct plugin *inputs_add(struct inputs *inputs, struct plugin *plugin);

/* The lab folders among the plugins, as struct lab. */
GPtrArray *inputs_labs(const struct inputs *inputs);

/* Sets the terms and loads the traces. Each of `labs` has a say in both. */
bool inputs_settle(struct inputs *inputs, const GPtrArray *labs, const struct choices *choices,
                   GError **error);

/* Builds or finds every plugin, on every core. */
bool inputs_build(struct inputs *inputs, GError **error);

/* Once they are built: adds the well-known settings of each production allocator among them. */
void inputs_add_presets(struct inputs *inputs);

static inline struct subject inputs_subject(const struct inputs *inputs, guint allocator,
                                            guint trace)
{
    return subject_of(inputs->plugins->pdata[allocator], inputs->traces.list->pdata[trace],
                      &inputs->terms);
}
