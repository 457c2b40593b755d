/* Chooses the chords on which the edges mode counts. */
#pragma once

#include "mapping/source_graph.h"

void edges_choose_scheme(const SourceGraph *source);
