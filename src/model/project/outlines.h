/*
 * A compiler leaves out inline functions that nothing uses, and templates that nothing instantiates. So each such
 * definition also has an outline, a map made from its syntax, which stands in for it wherever it was never compiled.
 */
#pragma once

#include "model/project/project.h"

/* Adds a FunctionProfile for each outline with no compiled function, and gives the others their `uncompiled` steps. */
void project_add_outlines(Project *project);
