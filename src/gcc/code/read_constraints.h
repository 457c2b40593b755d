/* What GIMPLE's statements compute, for a function's constraints. */
#pragma once

#include "mapping/constraints/reader.h"

/* The context of `code` is the function's GimpleVariables. */
ValueReader value_reader_of(const CodeReader *code);

/* Whether a statement may change what the user's code reads. */
bool statement_may_write(CompilerValue statement);
