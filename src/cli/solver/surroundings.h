/* What tests are written amid: the program's other units, and the project's own tests. */
#pragma once

#include "cli/solver/job.h"
#include "solve/explore/dictionary.h"
#include "solve/tests/generated.h"

typedef struct {
    TestedProgram program;
    GHashTable *by_unit; /* A ProgramUnit by each Unit that has been loaded. */
    Profile *data;       /* With the maps of all that has run; or null. */
} Surroundings;

/* `wanted` are Units that must be loaded. The others are, while they are not too many. */
bool surroundings_load(Surroundings *surroundings, const SolverJob *job, const GPtrArray *wanted, GError **error);

/* The one that the project's tests use. */
Framework surroundings_framework(const Surroundings *surroundings, const SolverJob *job);

/* Of these ProgramUnits, and of the programs that have run. */
Dictionary surroundings_dictionary(const Surroundings *surroundings, const GPtrArray *units);
