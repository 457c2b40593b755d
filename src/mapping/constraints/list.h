/* Gathers a function's constraints, and keeps those that can contradict each other. */
#pragma once

#include "model/map/map.h"

/* An expression without side effects. Equal ones have the same hash. It is 0 for one that is not known. */
typedef struct {
    uint64_t hash;
    uint32_t inputs;
} Subject;

typedef struct {
    GArray *constraints;
    GHashTable *numbers; /* By a subject's hash. */
    GArray *uses;        /* By a subject's number. */
} ConstraintList;

ConstraintList constraint_list_new(void);

/* Subjects are numbered as they come. Hashes differ from one compilation to the next, and these do not. */
uint32_t constraint_list_number(const ConstraintList *list, Subject subject);

/* Edges must come in order. */
void constraint_list_add(const ConstraintList *list, EdgeId edge, ConstraintKind kind, Subject subject,
                         ValueRange range);

/* These note one more decision on a subject, one more value that it is given, and that it is set from another. */
void constraint_list_note_test(const ConstraintList *list, Subject subject);
void constraint_list_note_value(const ConstraintList *list, Subject subject);
void constraint_list_note_source(const ConstraintList *list, Subject subject, Subject source);

/* Frees the list. */
void function_take_constraints(Function *function, const ConstraintList *list);
