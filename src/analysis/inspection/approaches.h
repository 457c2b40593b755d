/* Which path leads to this line? The paths that an inspection has found. */
#pragma once

#include "analysis/inspection/inspection.h"
#include "model/machine/moves.h"

typedef struct {
    GArray *moves; /* Oldest first. */
    guint branches;
    double likelihood; /* The product, over its pieces, of each one's share of what came to its trigger. */
    bool is_latest;    /* Each piece is the last that came to its trigger. */
} FuzzyPath;

/* A line of the latest path that the other passes seldom ran. */
typedef struct {
    Move move;
    double share;
} RareLine;

typedef struct {
    const Inspection *inspection;
    GArray *concrete; /* Of Move: the last branches before the line, or before the death if the line never ran. */
    guint branches;
    bool is_at_line;
    bool is_sampled;
    GArray *death; /* Of Move; null if there was none. */
    GArray *fuzzy; /* Of FuzzyPath: the latest, and then the likeliest. */
    GArray *rare;  /* Of RareLine, rarest first. */
} Approaches;

Approaches approaches_of(Inspection *inspection, guint most_fuzzy);
void approaches_clear(Approaches *approaches);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Approaches, approaches_clear)
