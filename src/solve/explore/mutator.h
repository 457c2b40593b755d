/* Makes sequences at random, and changes them. */
#pragma once

#include "solve/explore/dictionary.h"
#include "solve/explore/sequence.h"

typedef struct {
    const Catalogue *catalogue;
    const Dictionary *dictionary;
    GRand *random;
    const GPtrArray *corpus; /* Of CallSequence: texts are borrowed from these. */
} Mutator;

/* Puts a call at `index` or soon after, behind those that make what it needs. Returns false if nothing can. */
bool mutator_insert(const Mutator *mutator, CallSequence *sequence, guint index, const Callable *callable);

void mutator_change(const Mutator *mutator, CallSequence *sequence);
