/* The `most` likely suspects, for people. */
#pragma once

#include "analysis/spectra/suspects.h"
#include "render/text/console.h"

void locate_print(const Console *console, const Project *project, const SuspectRanking *ranking, guint most);
