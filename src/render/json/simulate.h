/* What a simulation found, as JSON. */
#pragma once

#include "analysis/prediction/simulation.h"

#include <stdio.h>

void simulation_write_json(FILE *stream, const Simulation *simulation, const GArray *hard_branches, guint top);
