/* Finds, for each of a few decisions, the condition whose latest outcome foretells it best, however long ago. */
#pragma once

#include "analysis/prediction/simulation.h"

/* A pass takes time in proportion to the decisions that it is asked about. */
enum { MOST_CORRELATIONS = 64 };

typedef struct CorrelationSearch CorrelationSearch;

/* For the first `count` hard branches, or MOST_CORRELATIONS if that is less. They and the branches must outlive the
 * result. */
CorrelationSearch *correlation_search_new(Branches *branches, GArray *hard_branches, guint count);
void correlation_search_free(CorrelationSearch *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CorrelationSearch, correlation_search_free)

/* For one regeneration. */
TraceSink correlation_search_sink(CorrelationSearch *search);

/*
 * Gives a HardBranch its correlated branch if that does clearly better than both its bias and the two-bit predictor. A
 * correlated branch counts as wrong until it has run in the thread, and again after a gap.
 */
void correlation_search_finish(const CorrelationSearch *search);
