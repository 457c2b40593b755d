/* Speculation, its predictor's training and its forecasts, for people. */
#pragma once

#include "analysis/speculation/training.h"
#include "render/text/console.h"

void speculation_print(const Console *console, const Speculation *speculation, guint most);

void training_print(const Console *console, const Training *training, guint most_rules);

void forecasts_print(const Console *console, const GArray *forecasts, guint most);

void patterns_print(const Console *console, const GPtrArray *functions, guint most);

/* A function without probes, as the user knows it. For g_free. */
char *unknown_text(const char *symbol);
