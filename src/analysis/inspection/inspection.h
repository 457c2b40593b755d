/*
 * Deep Dynamic Inspection, after Soffa, Walcott and Mars. A trigger collects the branches that led to it. The first is
 * on the suspect line, and each piece of path that is found puts another at its head.
 */
#pragma once

#include "analysis/inspection/suspect_line.h"
#include "model/machine/fall_through.h"
#include "model/machine/records.h"

typedef struct Trigger Trigger;

/* One way in which control has come to a trigger. */
typedef struct {
    const Trigger *end;
    Trigger *head; /* On the branch that came before it; null if that is not known. */
    BranchRecord before;
    GPtrArray *ranges; /* Oldest first. */
    uint64_t weight;
} PathPiece;

struct Trigger {
    uint32_t level; /* How many pieces lie between it and the line, at the least. */
    uint64_t weight;
    GPtrArray *pieces;
    const PathPiece *latest;
};

/* Of the passes that had a range in their history. */
typedef struct {
    uint64_t weight, last_pass;
} RangeWeight;

/* A stack that is kept. */
typedef struct {
    BranchStack stack;
    GArray *records; /* Empty if there has been none. */
} RecordedPass;

typedef struct {
    RangeTable ranges;
    SuspectLine *suspect; /* Null if only a death is of interest. */
    uint32_t depth, levels;

    PairTable entries; /* The CodeAddresses of the line's. */
    GHashTable *searched;
    PairTable heads;     /* Triggers by their branch. */
    GPtrArray *triggers; /* The first is the line's. */
    GHashTable *pieces;

    GArray *range_weights; /* Of RangeWeight, by range id. */
    uint64_t passes;       /* That have come as stacks. */

    uint64_t hits; /* That stacks stand for. */
    RecordedPass last_hit, death;
    bool is_death_a_guess; /* Another thread is as likely to have caused it. */
} Inspection;

/* A piece has `depth` branches, and a fuzzy path up to `levels` pieces. */
Inspection *inspection_new(const CodeModules *modules, SuspectLine *suspect, uint32_t depth, uint32_t levels);
void inspection_free(Inspection *inspection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inspection, inspection_free)

RecordSink inspection_sink(Inspection *inspection);

/* Looks for the line in a module, unless it has already. */
void inspection_search(Inspection *inspection, CodeModule *module);

/* The PathPieces of a stack that ends at a trigger or a death, newest first. They count once if they are new. */
GPtrArray *inspection_pieces_of(Inspection *inspection, const BranchStack *stack);
