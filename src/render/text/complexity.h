/* Complexity, for people. Both list the first `most` functions. */
#pragma once

#include "render/text/console.h"

void complexity_print(const Console *console, const GArray *complexities, guint most);
