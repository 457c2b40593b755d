/* The text of source lines that no map knows of. */
#pragma once

#include "model/map.h"

/* As the file is now, or null. It is never freed. */
const char *source_line_text(Position at);
