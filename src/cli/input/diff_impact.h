/* From the diff that `tests --diff` names, and the files on disk, to the tests that it can affect. */
#pragma once

#include "analysis/selection/impact.h"

/* Fails unless the diff starts from the source that the tests were built from. */
bool impact_add_diff(Impact *impact, const char *name, GError **error);
