/* Backtraces, as JSON. */
#pragma once

#include "analysis/backtrace/backtrace.h"
#include "render/json/json.h"

/* `backtrace` may be null: there are then no threads. The tails must keep nothing but steps. */
void where_write_json(FILE *stream, const Backtrace *backtrace, GHashTable *tails);

Json *json_process(const Process *process, uint32_t signal);
Json *json_activation(const Activation *activation, bool is_innermost);
