/* The labelled runs that `locate` and the page take for tests. */
#pragma once

#include "analysis/spectra/spectra.h"

/* Their spectra on these FunctionProfiles. It says what it leaves out, and fails unless one failed and one passed. */
Spectra *spectra_of_tests(const Project *project, const GPtrArray *functions, GError **error);
