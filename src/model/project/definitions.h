/* Functions as their author wrote them. A template's instantiations are one definition, and so are variants. */
#pragma once

#include "model/project/project.h"

/* For each definition, in order, an array of those of `functions` that are compiled from it. */
GPtrArray *definitions_of(const GPtrArray *functions);

/*
 * The largest of a definition's FunctionProfiles, with all their calls, and with the others' whole paths wherever it
 * can make the same decisions. For function_profile_free.
 */
FunctionProfile *definition_sum(const GPtrArray *members);
