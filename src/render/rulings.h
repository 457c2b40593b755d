/* What is known of whether a path or an outcome is possible, as every command shows it. */
#pragma once

#include "analysis/feasibility/feasibility.h"
#include "render/json.h"
#include "render/text.h"

/* `item->name = "a"`. For g_free. */
char *input_text(const Input *input);

/* Its inputs, its conflict, or why it has neither. */
void print_ruling(const Page *page, const Function *function, const Ruling *ruling);

/* Prints at most `most` DeadOutcomes as likely bugs. */
void print_dead_outcomes(const Page *page, const GArray *dead, guint most);
Json *json_dead_outcomes(const Function *function, const GArray *dead);

/* Adds the keys of a verdict to a PATH. */
Json *json_with_ruling(Json *path, const Function *function, const Ruling *ruling);
