/* Correlated decisions, for people. */
#pragma once

#include "render/text/console.h"

void correlations_print(const Console *console, const GArray *correlations, guint most);
