/* How the paths of one function differ between two sets of runs. Side 0 is the first, and side 1 the second. */
#pragma once

#include "analysis/spectra/spectra.h"
#include "analysis/spectra/tokens.h"

/* A shortest stretch of events that one side made and the other never did, with the paths for which it is that. */
typedef struct {
    int side;
    GArray *events;
    GArray *also;         /* Later decisions of those paths that the other side reached, but never made this way. */
    bool is_beyond_reach; /* The other side never got as far as its first event. */
    guint cause;          /* The index of its first decision, or 0 if it has none. */
    guint place;          /* The tokens_place of that event, or one for all that an edit explains. */
    GPtrArray *path_spectra;
    double count, weight;
} Novelty;

/* Whether one of its paths is unfinished. */
bool novelty_stops(const Novelty *novelty);

/* Why a measured weight has changed. */
typedef enum { BY_COUNT = 1, BY_COST = 2, BY_COUNT_AND_COST = BY_COUNT | BY_COST } ChangeCause;

/* A path that both sides ran. After an edit, several that the versions cannot tell apart are summed. */
typedef struct {
    const PathSpectrum *path_spectra[2];
    double counts[2], weights[2], spreads[2];
    double size; /* Of the change: in weight, or in the share of it. */
    ChangeCause cause;
} Change;

/* The outcome whose share of its decision has risen most. */
typedef struct {
    PathEvent event; /* Its `function` is null if none has risen. */
    double shares[2];
} Shift;

typedef struct {
    const FunctionProfile *functions[2];
    GPtrArray *unmatched[2]; /* The Decisions that only this side's version has. */
    bool is_edited;
    GPtrArray *novelties;
    GArray *changes; /* Largest first. */
    Shift shift;
    double calls[2], weights[2];
    guint noise; /* Paths that one side ran in only some of its repeats, and the other not at all. */
} Contrast;

typedef struct {
    const Spectra *sides[2];
    bool is_absolute; /* Weights are compared, and not shares of them. */
    bool keeps_noise;
} Criteria;

/* A weight of one side, on the scale of Change.size. */
double criteria_size(const Criteria *criteria, int side, double weight);
