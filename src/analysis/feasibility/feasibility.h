/* A function's verdicts, joined with the paths that have run. One that has run is feasible, whatever else is said. */
#pragma once

#include "model/project/project.h"

typedef struct {
    PathId path;
    uint64_t count;
    Verdict verdict;
    const SolverResult *solved; /* Null if it has only been seen to run. */
} PathVerdict;

/* An outcome that no possible path takes, of a decision that some possible path makes. */
typedef struct {
    const Decision *decision;
    const Outcome *never;
} DeadOutcome;

typedef struct {
    const FunctionProfile *profiled;
    GArray *path_verdicts; /* Of PathVerdict, by path. */
    bool is_complete;      /* There is one for every path. */
    guint counts[VERDICT_COUNT];
    guint ran;
    guint refuted; /* Paths that were proved infeasible, and ran. */
} Feasibility;

Feasibility feasibility_of(const FunctionProfile *profiled);
void feasibility_clear(Feasibility *feasibility);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Feasibility, feasibility_clear)

/* Null if there is none. */
const PathVerdict *feasibility_find(const Feasibility *feasibility, PathId path);
bool feasibility_rules_out(const Feasibility *feasibility, PathId path);

/* An array of DeadOutcome. Decisions inside macros are left out, since a macro must suit all its uses. */
GArray *dead_outcomes(const Feasibility *feasibility);

/* Adds up the counts of an array of Feasibility. Those that are not complete are added to `partial`. */
Feasibility feasibility_sum(const GArray *all, guint *partial);
