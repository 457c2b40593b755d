/* Verdicts, for people and as JSON. `all` is an array of Feasibility. */
#pragma once

#include "analysis/feasibility/feasibility.h"
#include "render/json.h"
#include "render/text.h"

/* With `in_detail` it lists each function's paths, and otherwise a line for each function. No list passes `most`. */
void solve_print(const Page *page, const GArray *all, bool in_detail, guint most);

/* Takes `overview`, and adds the totals and the functions to it. */
void solve_write_json(FILE *stream, Json *overview, const GArray *all);

/* `item->name = "a"`. For g_free. */
char *input_text(const Input *input);

/* Its inputs, its conflict, or why it has neither. */
void print_ruling(const Page *page, const Function *function, const Ruling *ruling);

/* Prints at most `most` DeadOutcomes as likely bugs. */
void print_dead_outcomes(const Page *page, const GArray *dead, guint most);
Json *json_dead_outcomes(const Function *function, const GArray *dead);

/* Adds the keys of a verdict to a PATH. */
Json *json_with_ruling(Json *path, const Function *function, const Ruling *ruling);
