/* Figures of coverage: in sentences, and in tables. */
#pragma once

#include "render/coverage_words.h"
#include "render/text/table.h"

/* A line for each kind, which says what it counts. */
void totals_print(const Console *console, const Coverage *coverage);

/* Every kind but functions has a column. */
Table *totals_table_new(const char *last_heading);

/* Takes the name. */
void totals_table_add(Table *table, const Totals *totals, char *name);
