/* Backtraces, for people and as JSON. */
#pragma once

#include "analysis/backtrace/backtrace.h"
#include "render/json.h"
#include "render/text.h"

/* Unless `in_full`, the middle of a deep stack and of a long path is left out. */
void where_print(const Page *page, const Backtrace *backtrace, bool in_full);

/* `backtrace` may be null: there are then no threads. */
void where_write_json(FILE *stream, const Backtrace *backtrace);

/* "died of SIGSEGV" */
char *fate_text(const Process *process, uint32_t signal);
Json *json_process(const Process *process, uint32_t signal);
Json *json_activation(const Activation *activation, bool is_innermost);
