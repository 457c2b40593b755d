/* `solve` needs LLVM and Z3, which only a second executable loads. Each executable has its own solve_run. */
#pragma once

#include "cli/command.h"

typedef struct {
    char *tests, *reach;
    char **inputs;
    gboolean audits;
    guint shard, shard_count; /* From 0. */
    unsigned jobs, turns, megabytes;
    double query_seconds, function_seconds, explore_seconds;
    char *framework;
} SolveOptions;

/* By Framework. */
extern const char *const framework_names[3];

bool solve_run(Invocation *invocation, const SolveOptions *options, GError **error);
