/* What a test of a path would add to the tests so far. */
#pragma once

#include "model/project/project.h"

/* From the most to the least. A new line lies behind a new branch, or in a function that never ran. */
typedef enum { WORTH_BRANCH, WORTH_MCDC_VECTOR, WORTH_PATH } Worth;

typedef struct {
    bool *edges;
    GHashTable *vectors; /* Hashes of the ways through expressions of && and ||. */
} Tested;

/* `ran` is an array of CountedPath. */
Tested tested_by(const Function *function, const GArray *ran);
void tested_add(Tested *tested, const Path *path);
Worth worth_of(const Tested *tested, const Path *path);
