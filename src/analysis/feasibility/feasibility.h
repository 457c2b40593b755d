/* A function's verdicts, joined with the paths that have run. One that has run is feasible, whatever else is said. */
#pragma once

#include "model/project.h"

typedef struct {
    PathId path;
    uint64_t count;
    Verdict verdict;
    const Finding *finding; /* Null if it has only been seen to run. */
} Ruling;

/* An outcome that no possible path takes, of a decision that some possible path makes. */
typedef struct {
    const Decision *decision;
    const Outcome *never;
} DeadOutcome;

typedef struct {
    const Subject *subject;
    GArray *rulings;  /* Of Ruling, by path. */
    bool is_complete; /* There is one for every path. */
    guint counts[VERDICT_COUNT];
    guint ran;
    guint refuted; /* Paths that were proved infeasible, and ran. */
} Feasibility;

Feasibility feasibility_of(const Subject *subject);
void feasibility_clear(Feasibility *feasibility);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Feasibility, feasibility_clear)

/* Null if there is none. */
const Ruling *feasibility_find(const Feasibility *feasibility, PathId path);
bool feasibility_rules_out(const Feasibility *feasibility, PathId path);

/* An array of DeadOutcome. Decisions inside macros are left out, since a macro must suit all its uses. */
GArray *dead_outcomes(const Feasibility *feasibility);
