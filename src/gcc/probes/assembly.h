/* The target's pieces of assembly, as GCC takes them. */
#pragma once

#include "gcc/shim/build.h"
#include "target/target.h"

extern const Target *gcc_target;

/* Returns its first result. */
GccValue assemble(Assembly piece, const GccValue *inputs, unsigned count);

#define ASSEMBLE(piece, ...)                                                                                           \
    assemble(gcc_target->piece, (GccValue[]){__VA_ARGS__}, sizeof((GccValue[]){__VA_ARGS__}) / sizeof(GccValue))

/* Whether a statement is that piece. */
bool is_assembly(GccStatement statement, Assembly piece);
