/* How often each instruction and edge of a routine ran. */
#pragma once

#include "model/machine/blocks.h"
#include "model/machine/legs.h"

typedef struct {
    Blocks *blocks;
    uint64_t *ran;  /* By instruction. */
    uint64_t *flow; /* By edge. */
    bool is_open;   /* Control may come into its blocks by ways that the graph lacks. */
} Passage;

Passage *passage_new(const Routine *routine);
void passage_free(Passage *passage);

/* Call these in this order, the first two for every leg of the module. */
void passage_add(Passage *passage, const Leg *leg);
void passage_arrive(Passage *passage, uint64_t address);

/* Adds what else must have run, once: the dominators of what did. Returns how many decisions' outcomes that adds. */
uint64_t passage_infer(Passage *passage);

/* Works out the flow on the edges that are not outcomes. */
void passage_settle(Passage *passage);
