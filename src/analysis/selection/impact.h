/* Which tests a diff can affect, and why. */
#pragma once

#include "analysis/selection/first_uses.h"
#include "analysis/selection/placement.h"

typedef struct {
    SelectionCause cause;
    const char *file; /* Interned. Null if the cause is no change. */
    uint32_t line;    /* 0 if it is all of the file. */
    const Function *function;
    guint tests; /* How many it chooses, some of which others may too. */
} Reason;

typedef struct {
    TestChoice *choice;
    GArray *reasons;
    FirstUses *first_uses; /* Null until it is needed. */
} Impact;

/* What is added to the result goes into the choice. */
Impact impact_on(TestChoice *choice);
void impact_clear(Impact *impact);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Impact, impact_clear)

/* A file that tests were built from, with its text then and after the diff. */
void impact_add_edited(Impact *impact, const ChangedFile *file, const GString *before, const GString *after);

/* Any other change to a file. `name` is its path, if tests were built from it. */
void impact_add_unplaced(Impact *impact, const char *name, SelectionCause cause);

/* After the last change: adds the tests of which too little is known. */
void impact_finish(Impact *impact);
