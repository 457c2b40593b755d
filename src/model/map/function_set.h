/* The functions that a user has chosen, in whatever units they lie. */
#pragma once

#include "model/map/map.h"

/* Of their keys. Null stands for all functions. */
typedef GHashTable FunctionSet;

static inline bool function_set_has(const FunctionSet *set, const Function *function)
{
    return !set || g_hash_table_contains((GHashTable *)set, GSIZE_TO_POINTER(function->key));
}
