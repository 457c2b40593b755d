/* Loops over the current function. */
#pragma once

#include "gcc/shim/gimple.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is declared. */
#define EACH_GCC_FUNCTION(function)                                                                                    \
    GccFunction function = gcc_next_function(NULL);                                                                    \
    function;                                                                                                          \
    function = gcc_next_function(function)
#define EACH_GCC_BLOCK(block)                                                                                          \
    GccBlock block = gcc_next_block(NULL);                                                                             \
    block;                                                                                                             \
    block = gcc_next_block(block)
#define EACH_STATEMENT(statement, block)                                                                               \
    GccStatement statement = gcc_first_statement(block);                                                               \
    statement;                                                                                                         \
    statement = gcc_next_statement(statement)
/* NOLINTEND(bugprone-macro-parentheses) */

#include <glib.h>

/* Those of one kind, so that the function can be changed on the way through them. */
static inline GPtrArray *statements_of_kind(StatementKind kind)
{
    GPtrArray *found = g_ptr_array_new();
    for (EACH_GCC_BLOCK(block))
        for (EACH_STATEMENT(statement, block))
            if (gcc_kind_of(statement) == kind)
                g_ptr_array_add(found, statement);
    return found;
}
