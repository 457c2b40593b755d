/* What `cover` and `export` share: the data, the code that never started, and the part of it all that counts. */
#pragma once

#include "analysis/coverage/scope.h"
#include "cli/input/load.h"

extern const GOptionEntry coverage_options[];

typedef struct {
    LoadedProfile loaded;
    Changes *changes;
    const char *diff_problem; /* Why no threshold on the diff can be trusted; or null. */
    Scope *scope;
} CoverageInput;

/* Reads the DATA operands from `first` on. `input` must be cleared either way. */
bool coverage_input_load(CoverageInput *input, Invocation *invocation, guint first, GError **error);
void coverage_input_clear(CoverageInput *input);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CoverageInput, coverage_input_clear)

/* Whether any of coverage_options was given. */
bool coverage_options_are_given(void);
