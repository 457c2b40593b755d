/* Puts machine code into the model that every other command reads: a routine becomes a Function, with edge counts. */
#pragma once

#include "analysis/branches/routine_counts.h"
#include "model/profile/counts.h"

/* Appends to `counts`. The map depends only on the code, so that the counts of different runs add up. */
Function *machine_function_of(const RoutineCounts *routine_counts, Counts *counts);
