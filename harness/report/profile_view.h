/* profile_view.h - a trace's profile as text or JSON. */
#pragma once
#include "model/schema.h"
#include "trace/profile.h"

extern const struct schema profile_schema;

void profile_as_text(const struct profile *profile, GString *out);
