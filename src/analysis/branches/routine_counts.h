/* How often each instruction and edge of a routine ran. */
#pragma once

#include "model/machine/blocks.h"
#include "model/machine/fall_through.h"

typedef struct {
    Blocks *blocks;
    uint64_t *ran;  /* By instruction. */
    uint64_t *flow; /* By edge. */
    bool is_open;   /* Control may come into its blocks by ways that the graph lacks. */
} RoutineCounts;

RoutineCounts *routine_counts_new(const Routine *routine);
void routine_counts_free(RoutineCounts *routine_counts);

/* Call these in this order, the first two for every range of the module. */
void routine_counts_add(RoutineCounts *routine_counts, const FallThroughRange *range);
void routine_counts_arrive(RoutineCounts *routine_counts, uint64_t address);

/* Adds what else must have run, once: the dominators of what did. Returns how many decisions' outcomes that adds. */
uint64_t routine_counts_infer(RoutineCounts *routine_counts);

/* Works out the flow on the edges that are not outcomes. */
void routine_counts_settle(RoutineCounts *routine_counts);
