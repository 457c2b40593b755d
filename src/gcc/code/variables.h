/* What each statement of the current function does to the user's variables. */
#pragma once

#include "gcc/shim/gimple.h"
#include "mapping/marks.h"

typedef struct {
    const Marks *marks;
    GHashTable *numbers; /* Plus 1, by variable. */
    GPtrArray *names;
    GHashTable *declared; /* By the mark of a statement: a GArray of its accesses. */
    GArray *accesses;     /* Of the last statement that was asked about. */
} GimpleVariables;

GimpleVariables variables_read(const Marks *marks);

/* All but the names. */
void variables_clear(const GimpleVariables *variables);

/* Sets `accesses`. */
void variables_look_at(GimpleVariables *variables, GccStatement statement);

/* `near` serves if it is in no file of the user's. */
Position position_of(GccLocation location, Position near);
