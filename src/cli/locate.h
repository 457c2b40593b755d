/* What the page shares with `locate`. */
#pragma once

#include "analysis/spectra/suspects.h"

/* The spectra of the labelled runs that ran these Subjects' code. Fails unless one failed and one passed. */
Spectra *spectra_of_tests(const Project *project, const GPtrArray *subjects, GError **error);
