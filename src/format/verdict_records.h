/* Verdicts as they are stored: in archives, and so in a data folder, which has a small archive for each function. */
#pragma once

#include "model/profile/verdicts.h"

#define SOLVER_RESULT_TYPE "(tuayayaua(ayuay))"
#define VERDICTS_TYPE "(tttta" SOLVER_RESULT_TYPE ")"

/* The results are floating. What cannot be understood is read as unknown. */
GVariant *solver_result_encode(const SolverResult *solved);
SolverResult *solver_result_decode(GVariant *value);
GVariant *verdicts_encode(const Verdicts *verdicts);
Verdicts *verdicts_decode(GVariant *value);
