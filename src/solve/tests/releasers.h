/* Functions that, by their names, set an object up or free it. Running them shows whether they do. */
#pragma once

#include "solve/tests/draft.h"

bool name_initialises(const char *name);
bool name_releases(const char *name);

/* Adds a DRAFT_RELEASE for each function of the unit that may free a pointer of this type, and one for libc's. */
void draft_add_releases(Draft *draft, const Type *pointer, const char *name);
