/* Gathers a function's constraints, and keeps those that can contradict each other. */
#pragma once

#include "model/map/map.h"

/* An expression without side effects. Equal ones have the same hash, which is not 0. */
typedef struct {
    uint64_t hash;
    uint32_t inputs;
} Subject;

typedef struct {
    GArray *constraints;
    GHashTable *numbers; /* By a subject's hash. */
    GArray *tests;       /* Of guint, by a subject's number: the decisions on it. */
    GArray *values;      /* The same: the constants that it is set to. */
} ConstraintList;

ConstraintList constraint_list_new(void);

/* Notes one more decision on a subject. Its outcomes follow, by constraint_list_add_range. */
void constraint_list_add_test(const ConstraintList *list, Subject subject);

/* Edges must come in order. */
void constraint_list_add_range(const ConstraintList *list, EdgeId edge, Subject subject, ValueRange range);

/* `target` has no hash if it is not known. `constant` is null if that is not. */
void constraint_list_add_write(const ConstraintList *list, EdgeId edge, uint32_t inputs, Subject target,
                               const uint64_t *constant);

/* Frees the list. */
void function_take_constraints(Function *function, const ConstraintList *list);
