/* Backtraces, for people and as JSON. */
#pragma once

#include "analysis/backtrace/backtrace.h"
#include "render/json.h"
#include "render/text.h"

/*
 * Unless `in_full`, the middle of a deep stack and of a long path is left out.
 * `tails` may be null. It has a Tail by the id of each thread whose last steps are to follow its frames.
 */
void where_print(const Page *page, const Backtrace *backtrace, GHashTable *tails, bool in_full);

/* `backtrace` may be null: there are then no threads. The tails must keep nothing but steps. */
void where_write_json(FILE *stream, const Backtrace *backtrace, GHashTable *tails);

/* "died of SIGSEGV" */
char *fate_text(const Process *process, uint32_t signal);
Json *json_process(const Process *process, uint32_t signal);
Json *json_activation(const Activation *activation, bool is_innermost);
