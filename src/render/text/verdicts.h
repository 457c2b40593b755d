/* What is known of whether a path or an outcome is possible, as every command shows it. */
#pragma once

#include "analysis/feasibility/feasibility.h"
#include "render/text/console.h"

/* `item->name = "a"`. For g_free. */
char *input_text(const Input *input);

/* Its inputs, its conflict, or why it has neither. */
void print_path_verdict(const Console *console, const Function *function, const PathVerdict *path_verdict);

/* Prints at most `most` DeadOutcomes as likely bugs. */
void print_dead_outcomes(const Console *console, const GArray *dead, guint most);
