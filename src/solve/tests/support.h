/* What a file of tests needs besides its tests. Each part is written only if the tests use it. */
#pragma once

#include "solve/tests/body.h"

/* `bodies` is the tests' code. `units` are the ProgramUnits that are built with the file. */
void support_append(GString *file, const char *bodies, const GPtrArray *tests, const GPtrArray *units, Dialect dialect,
                    char *const *input_functions);

/* Declares the source's own main, so that it gets another symbol. This goes before the source. */
void support_append_moved_main(GString *file, const Code *code);

/* Nothing gives a gnu_inline function a definition, so the tests of such a source must be optimised. */
bool has_users_inline_function(const Code *code);
