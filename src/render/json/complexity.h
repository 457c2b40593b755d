/* Complexity, as JSON. */
#pragma once

#include <glib.h>
#include <stdio.h>

void complexity_write_json(FILE *stream, const GArray *complexities, guint most);
