/* Where to add to the path sum: on the chords of a spanning tree, which holds the edges that run most often. */
#pragma once

#include "graph/numbering.h"

/*
 * A path starts its sum at plan_start() and adds its edges' increments, modulo 2^64. At any node, the sum plus the
 * node's offset is the id of the first path that begins as this one has. At a sink that is the path's own id.
 */
typedef struct {
    const Numbering *numbering;
    uint64_t *increment; /* By edge. Always 0 on a node's only edge. */
    uint64_t *offset;    /* By node. */
} ProbePlan;

/*
 * `frequency` estimates how often each edge runs. Each of `ties` names two nodes that must have the same offset,
 * because one probe serves both. The numbering must outlive the result.
 */
ProbePlan *plan_on_chords(const Numbering *numbering, const uint64_t *frequency, const Edge *ties, uint32_t tie_count);
void plan_free(ProbePlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProbePlan, plan_free)

static inline uint64_t plan_start(const ProbePlan *plan, NodeId source)
{
    return plan->numbering->source_value[source] - plan->offset[source];
}

/* What a cold edge sets the sum to. The path then ends above the last id, and within as many again. */
static inline uint64_t plan_poison(const ProbePlan *plan, EdgeId edge)
{
    return plan->numbering->last_id + 1 - plan->offset[plan->numbering->graph->edges[edge].to];
}
