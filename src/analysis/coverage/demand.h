/*
 * Which of a function's paths coverage asks for, as a part of its graph.
 *
 * An outcome that no run has taken is waived if its decision is excluded, or if it leads straight into excluded lines;
 * but not where code that counts has no other way in. So is the way into a catch handler, unless it is asked for.
 */
#pragma once

#include "analysis/coverage/scope.h"
#include "model/project/edge_counts.h"

typedef struct {
    const Function *function;
    bool *unwaived; /* By edge. */
    bool *edges;    /* Those of them that also lead to or from a changed line, if there is a diff. */
    bool *changed;  /* By node; null if there is no diff. */
} Demand;

Demand demand_of(const Function *function, const EdgeCounts *edge_counts, const Scope *scope);
void demand_clear(Demand *demand);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Demand, demand_clear)

/* Sets `count`, which must be initialised, to the number of demanded paths, as if the function had no cuts. */
void demand_count(const Demand *demand, mpz_t count);

/* Whether a whole path keeps to `edges`, and whether it is demanded as well. */
bool demand_allows(const Demand *demand, const Path *path);
bool demand_has(const Demand *demand, const Path *path);
