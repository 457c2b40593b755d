/* Aligned columns. */
#pragma once

#include "render/text/console.h"

typedef struct libscols_table Table;

/* `headings` ends with null. One that starts with > is for a column that is aligned to the right. */
Table *table_new(const char *const *headings);

/* Takes one string for each column. */
void table_add(Table *table, char **cells);

/* Prints it, unless it is empty, after an empty line and its title if it has one; and frees it. */
void table_finish(const Console *console, Table *table, const char *title);
