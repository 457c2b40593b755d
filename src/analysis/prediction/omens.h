/* Finds, for each of a few decisions, the condition whose latest outcome foretells it best, however long ago. */
#pragma once

#include "analysis/prediction/simulation.h"

/* A pass takes time in proportion to the decisions that it is asked about. */
enum { MOST_OMENS = 64 };

typedef struct OmenSearch OmenSearch;

/* For the first `count` Culprits, or MOST_OMENS if that is less. They and the branches must outlive the result. */
OmenSearch *omen_search_new(Branches *branches, GArray *culprits, guint count);
void omen_search_free(OmenSearch *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OmenSearch, omen_search_free)

/* For one regeneration. */
TraceSink omen_search_sink(OmenSearch *search);

/*
 * Gives a Culprit its omen if that does clearly better than both its bias and the two-bit predictor. An omen counts as
 * wrong until it has run in the thread, and again after a gap.
 */
void omen_search_finish(const OmenSearch *search);
