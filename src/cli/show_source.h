/* What `show` does with a whole file, or with all the instantiations of a template. */
#pragma once

#include "cli/input/coverage_input.h"

/* The file with code that `query` names. Null if there is none; `error` is set only if there are several. */
const char *find_shown_file(const Project *project, const char *query, GError **error);

/* `input` is loaded, and not finished. With a null `path`, it shows only `input`'s functions, which are one template.
 */
bool show_source(const Invocation *invocation, CoverageInput *input, const char *path, bool lists_instantiations,
                 GError **error);
