/* The text of source files. Each is read once, and never freed. */
#pragma once

#include "render/function_source.h"

SourceFinder source_as_built;

/* For a line that no map knows of: as the file is now, or null. */
const char *source_line_text(Position at);
