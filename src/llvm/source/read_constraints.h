/* What the IR's instructions compute, for a function's constraints. */
#pragma once

#include "mapping/constraints/reader.h"

/* The context of `code` is the function's Variables. */
ValueReader value_reader_of(const CodeReader *code);
