/* Speculation, its predictor's training and its forecasts, for people and as JSON. */
#pragma once

#include "analysis/speculation/forecast.h"
#include "analysis/speculation/training.h"
#include "render/json.h"
#include "render/text.h"

void speculation_print(const Page *page, const Speculation *speculation, guint most);
Json *json_speculation(const Speculation *speculation, guint most);

void training_print(const Page *page, const Training *training, guint most_rules);
Json *json_training(const Training *training);

void forecasts_print(const Page *page, const GArray *forecasts, guint most);
Json *json_forecasts(const GArray *forecasts, guint most);

void patterns_print(const Page *page, const GPtrArray *subjects, guint most);
Json *json_patterns(const GPtrArray *subjects, guint most);

/* A function without probes, as the user knows it. For g_free. */
char *unknown_text(const char *symbol);
