/* A program, what is known of it already, and the solving of its functions. */
#pragma once

#include "cli/commands/solve.h"
#include "cli/input/load.h"
#include "format/program/bitcode_file.h"

typedef struct {
    const SolveOptions *options;
    const char *program, *data;
    LoadedProfile loaded; /* The program's maps, with the data's counts and verdicts. */
    GHashTable *files;    /* The GBytes of each unit's bitcode file, by its id. */
    GHashTable *wanted;   /* The GArray of PathIds to ask about, by FunctionProfile. */
    GPtrArray *functions; /* Those that `wanted` has, in order. */
    guint answered;
    bool can_save;
    int interruption;
} SolverJob;

/* `job` must be cleared either way. */
bool job_open(SolverJob *job, Invocation *invocation, const SolveOptions *options, GError **error);
void job_clear(SolverJob *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SolverJob, job_clear)

/* Takes `paths`. */
void job_want(SolverJob *job, const FunctionProfile *profiled, GArray *paths);

/* Solves what is wanted and not cached, and gives each FunctionProfile its verdicts. */
void job_solve(SolverJob *job);

/* Fails, saying how to rebuild, if the program has none for this unit. */
Bitcode *job_bitcode(const SolverJob *job, const Unit *unit, GError **error);
