/* What to test next, across a whole project. Code in folders and files that are named as tests comes last. */
#pragma once

#include "analysis/coverage/coverage.h"
#include "analysis/coverage/missing.h"

typedef struct {
    const FunctionCoverage *function;
    const MissingPath *missing;
    guint rank; /* Among its function's, and far higher as a last resort or in a test. */
    double worth;
} Suggestion;

typedef struct {
    GPtrArray *files;        /* Of FileCoverage: those that lack something, the most lines and branches first. */
    GPtrArray *functions;    /* Of FunctionCoverage, in the same way. */
    GPtrArray *never_called; /* Those of them that never ran. */
    GArray *suggestions;     /* In functions that ran, if any did. Each one's best comes before any one's second. */
} Advice;

Advice advice_on(const Coverage *coverage);
void advice_clear(Advice *advice);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Advice, advice_clear)
