/* Turns a unit's code into a part of the executor. */
#pragma once

#include "solve/explore/catalogue.h"
#include "solve/explore/goals.h"

/*
 * Writes bitcode in which each goal is reported, each Callable of the unit has a thunk, and any call that could reach
 * outside the process ends the run. `built` has the units that the executor is made of.
 */
bool module_write(const ProgramUnit *unit, const TestedProgram *built, const Catalogue *catalogue, ExplorerGoals *goals,
                  const char *path);
