/* What `cover` and `export` share: the data, the code that never started, and the part of it all that counts. */
#pragma once

#include "analysis/coverage/scope.h"
#include "cli/command.h"

extern const GOptionEntry measured_options[];

typedef struct {
    Profile *profile;
    Project *project;
    GPtrArray *subjects;
    Changes *changes;
    const char *diff_problem; /* Why no threshold on the diff can be trusted; or null. */
    Scope *scope;
} Measured;

/* Reads the DATA operands from `first` on. `measured` must be cleared either way. */
bool measured_read(Measured *measured, Invocation *invocation, guint first, GError **error);
void measured_clear(Measured *measured);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Measured, measured_clear)

/* Whether any of measured_options was given. */
bool measured_is_narrowed(void);

/* "WHO_HAS no source for 2 files…" */
void measured_warn_of_missing_sources(const Measured *measured, const char *who_has);
