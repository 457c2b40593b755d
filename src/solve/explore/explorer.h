/*
 * Finds tests by running the code: sequences of calls to a program's public functions, grown from those that have
 * reached something new. It gets to states that only the program's own code can set up, which the solver cannot.
 */
#pragma once

#include "solve/explore/dictionary.h"
#include "solve/explore/goals.h"
#include "solve/tests/generated.h"
#include "solve/tests/workshop.h"

typedef struct {
    const Workshop *workshop;
    const GPtrArray *units; /* The ProgramUnits to run. */
    const Dictionary *dictionary;
    ExplorerGoals *goals;
    GHashTable *homes; /* By a function's fingerprint: the ProgramUnit whose file gets its tests. */
    double seconds;
} Exploration;

typedef struct {
    const ProgramUnit *home;
    GeneratedTest *test;
    GArray *choices; /* The new ones that it makes. */
    bool comes_last; /* It changes global variables. */
} FoundTest;

/* An array of FoundTest, each of which meets a wanted goal or crashes. Null if the code cannot be built and run. */
GArray *explore(const Exploration *exploration, GError **error);
