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

/* What coverage_options ask for, of every line. */
ScopeOptions coverage_scope_options(const Profile *profile);

/* The LoadPlan that they ask for. */
LoadPlan coverage_load_plan(guint first);

/* The rest of coverage_input_load, for a caller that has set `loaded`. */
bool coverage_input_finish(CoverageInput *input, GError **error);

/* Reads the DATA operands from `first` on. `input` must be cleared either way. */
bool coverage_input_load(CoverageInput *input, Invocation *invocation, guint first, GError **error);
void coverage_input_clear(CoverageInput *input);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CoverageInput, coverage_input_clear)

/* The name of one of coverage_options that is on the command line, and not in a null-terminated list; or null. */
const char *coverage_option_given(const char *const *allowed);
