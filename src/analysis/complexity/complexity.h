/* How many ways are there through a function? */
#pragma once

#include "model/project/project.h"

typedef struct {
    const Function *function;
    mpz_t paths;
    uint64_t impossible; /* Those of them that solve has ruled out. */
    uint64_t mccabe;     /* 1, plus each decision's outcomes but one, plus its catch handlers. */
} Complexity;

/* An array of Complexity, most paths first. */
GArray *complexities_of(const GPtrArray *functions);
