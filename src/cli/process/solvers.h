/* There is a solver for each LLVM that footpath was built for. Each reads the bitcode of its own and of earlier ones.
 */
#pragma once

#include "cli/command.h"

/*
 * Repeats the command in the earliest solver that reads the bitcode of LLVM `version`, and returns only if it cannot.
 * Any solver will do for version 0. `library` leads from this program's folder to lib/footpath.
 */
bool solvers_exec(const Invocation *invocation, const char *library, unsigned version, GError **error);
