/* Functions as their author wrote them. A template's instantiations are one definition, and so are variants. */
#pragma once

#include "model/project/project.h"

/* For each definition, in order, an array of those of `functions` that are compiled from it. */
GPtrArray *definitions_of(const GPtrArray *functions);

/*
 * Adds up those of a definition's FunctionProfiles that have the same decisions, and returns the sums. Each has the
 * function of one member, the whole paths of all that are like it, and the calls of all.
 */
GPtrArray *definition_sums(const GPtrArray *members);
