/* What a simulation found, for people. */
#pragma once

#include "analysis/prediction/simulation.h"
#include "render/text/console.h"

/* Each lists the first `top` hard branches. */
void simulation_print(const Console *console, const Simulation *simulation, const GArray *hard_branches, guint top);
