/* A squash predictor as text, which a person can read and edit. */
#pragma once

#include "base/error.h"
#include "model/map/rules.h"

GBytes *rules_file_encode(const Rules *rules);

/* Errors give the line and the cause. */
Rules *rules_file_decode(GBytes *file, GError **error);

/* The one that footpath comes with. `scripts/bench --only speculation` trains it. */
Rules *rules_default(void);
