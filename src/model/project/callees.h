/* Which of a project's functions a key, a symbol or a call stands for. */
#pragma once

#include "model/project/project.h"

typedef struct Callees Callees;

Callees *callees_new(const Project *project);
void callees_free(Callees *callees);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Callees, callees_free)

/* Each gives null if the project has none. */
const FunctionProfile *callees_by_key(const Callees *callees, uint64_t key);

/* The version that has taken the place of a function that has since been edited. */
const FunctionProfile *callees_successor(const Callees *callees, uint64_t key);

/* The symbol may have a suffix that names a copy. */
const FunctionProfile *callees_by_symbol(Callees *callees, const char *symbol);

/* What that step calls by name. */
const FunctionProfile *callees_at(Callees *callees, const FunctionProfile *caller, NodeId node);

/* The target that a COUNT_CALLEE of the caller names. */
const FunctionProfile *callees_counted(const Callees *callees, const FunctionProfile *caller, uint64_t id);

/* A symbol's name with its parameters, interned. It is worked out once. */
const char *callees_name(Callees *callees, const char *symbol);
