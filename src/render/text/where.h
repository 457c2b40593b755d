/* Backtraces, for people. */
#pragma once

#include "analysis/backtrace/backtrace.h"
#include "analysis/trace/tail.h"
#include "render/text/console.h"

/*
 * Unless `in_full`, the middle of a deep stack and of a long path is left out.
 * `tails` may be null. It has a Tail by the id of each thread whose last steps are to follow its frames.
 */
void where_print(const Console *console, const Backtrace *backtrace, GHashTable *tails, bool in_full);

/* "died of SIGSEGV" */
char *fate_text(const Process *process, uint32_t signal);

/* Or null. */
const Tail *thread_tail(GHashTable *tails, const ThreadTrace *thread);

/* Closes the writer. */
void write_last_steps(const Tail *tail, TraceWriter writer);
