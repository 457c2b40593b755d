/* Runs a function's blocks in order, and relates the ways through them to the paths of its map. */
#pragma once

#include "solve/machine/machine.h"
#include "solve/machine/shape.h"

/* Returns the result, which has null bits if there is none. The machine's guard becomes that of its returning. */
Value flow_call(Machine *machine, LLVMValueRef function, const Value *arguments);

/*
 * For a proof about the paths that begin at the node `start`. Loops before them may have turned any number of times.
 * Returns, by edge of the map, what holds if the path takes it; or null if it cannot. Decisions bind only there, so
 * that a contradiction names all those that it needs.
 */
Term *flow_once(Machine *machine, const Shape *shape, const Function *function, NodeId start);

typedef struct {
    Term guard, path;
} PathEnd;

/* A whole call, with loops unrolled. */
typedef struct {
    Term *avoided;  /* By edge of the map: flags that the caller may assume. */
    Term completes; /* Some path of the call took no avoided edge, and came to its end. */
    Term returns;
    Term outgrows;         /* A loop went past the bounds. */
    GArray *ends;          /* Of PathEnd: each path that the call may take. */
    GPtrArray *parameters; /* Of Object. */
} Unrolled;

Unrolled *flow_unrolled(Machine *machine, const Shape *shape, const Function *function);
