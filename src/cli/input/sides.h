/* The two sets of runs that `diff` and the page compare, and the options that choose them. */
#pragma once

#include "cli/command.h"
#include "render/text/diff.h"

extern const GOptionEntry side_options[];

typedef struct {
    char *name;
    Profile *profile; /* Null if it shares the first side's. */
    Run unlabelled;   /* Stands for all runs that have no counts apart. */
    Project *project;
    GPtrArray *functions;
    Spectra *spectra;
} Side;

typedef struct {
    Side sides[2];
    Comparison *comparison;
    Diff diff;
} Sides;

/* Whether --label was given. */
bool sides_have_labels(void);

/* `data` names each side's. `by` is the value of --by, or null. Clear `sides` either way. */
bool sides_read(Sides *sides, Invocation *invocation, const char *const *data, const char *by, GError **error);

/* Fails if the two are of unrelated programs. */
bool sides_compare(Sides *sides, bool is_absolute, GError **error);

void sides_clear(Sides *sides);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sides, sides_clear)

/* --run, as another name for --label. */
extern const GOptionEntry side_run_options[];
