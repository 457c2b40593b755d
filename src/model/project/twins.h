/* Finds a function of one build among the FunctionProfiles of another, which may have been made in another folder. */
#pragma once

#include "model/project/project.h"

typedef struct Twins Twins;

/* The FunctionProfiles must outlive the result. */
Twins *twins_new(const GPtrArray *functions);
void twins_free(Twins *twins);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Twins, twins_free)

/* The same code, with the same path ids; or null. Of several, the one whose file's name ends most alike. */
const FunctionProfile *twins_find(const Twins *twins, const Function *function);

/* The same symbol, whatever its code; or null. Of several, it must be in a file of the same name. */
const FunctionProfile *twins_find_namesake(const Twins *twins, const Function *function);
