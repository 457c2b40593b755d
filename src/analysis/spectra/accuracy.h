/* How much of a true profile another one has. Functions are matched by their code, wherever they were built. */
#pragma once

#include "model/project/project.h"

typedef struct {
    const FunctionProfile *profiled; /* In the true profile. */
    uint64_t total;                  /* Of its paths there. */
    uint64_t reported;               /* In the other profile. */
    uint64_t agreed;                 /* The sum, over paths, of the lesser count. */
} Agreement;

typedef struct {
    Agreement sum;     /* `reported` has the functions that only the other profile ran, too. */
    GArray *functions; /* Of Agreement: those that differ, and most first. */
    guint matched;     /* Functions that ran in the true profile, and that the other has. */
} Accuracy;

/* Both are arrays of FunctionProfile. */
Accuracy accuracy_of(const GPtrArray *truth, const GPtrArray *other);
void accuracy_clear(Accuracy *accuracy);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Accuracy, accuracy_clear)
