/* Speculation, its predictor's training and its forecasts, as JSON. */
#pragma once

#include "analysis/speculation/training.h"
#include "render/json/json.h"

Json *json_speculation(const Speculation *speculation, guint most);

Json *json_training(const Training *training);

Json *json_forecasts(const GArray *forecasts, guint most);

Json *json_patterns(const GPtrArray *functions, guint most);
