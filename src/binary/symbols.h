/* Names the library functions in which samples fell. */
#pragma once

#include "model/profile/stacks.h"

/*
 * Looks up each SampledAddress of the table that has not been, and whose file is still as it was when it ran. Returns
 * those, in an array that does not own them.
 */
GPtrArray *symbols_look_up(GHashTable *addresses);
