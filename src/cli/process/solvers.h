/* There is a solver for each LLVM that footpath was built for. Each reads the bitcode of its own and of earlier ones.
 */
#pragma once

#include "cli/command.h"

/* Repeats the command in the earliest solver that reads the bitcode of LLVM `version`. Returns only if it cannot. */
bool solvers_exec(const Invocation *invocation, unsigned version, GError **error);
