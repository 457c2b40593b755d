/* What a simulation found, for people and as JSON. */
#pragma once

#include "analysis/prediction/simulation.h"
#include "render/text.h"

/* Each lists the first `top` Culprits. */
void simulation_print(const Page *page, const Simulation *simulation, const GArray *culprits, guint top);
void simulation_write_json(FILE *stream, const Simulation *simulation, const GArray *culprits, guint top);
