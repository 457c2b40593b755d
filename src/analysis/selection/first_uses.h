/*
 * What one test sets up for the later ones of its process. A static local, or `if (!table) table = build()`, runs its
 * code only in the first test that gets there; yet a change to that code matters to every test that gets there.
 */
#pragma once

#include "analysis/selection/test_set.h"

typedef struct FirstUses FirstUses;

/* The set must outlive the result. */
FirstUses *first_uses_new(const TestSet *set);
void first_uses_free(FirstUses *uses);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FirstUses, first_uses_free)

/* `test` reaches these steps. Adds to a set the later Tests that may depend on what it did there. */
void first_uses_add_dependents(FirstUses *uses, const Test *test, const GArray *step_sets, GHashTable *dependents);
