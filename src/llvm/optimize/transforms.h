/* The path transforms, in the order in which they are tried. Each looks at one hot block, and may change the body. */
#pragma once

#include "llvm/optimize/body.h"

/* Replaces an unpredictable branch, and those within its arms, by conditional moves. */
HotVisitor form_hyperblock;

/* Copies the code between a branch and whatever decides it, be that in an earlier turn of a loop. */
HotVisitor separate_paths;

/* Copies the code after a join at which a hot path brings constants, as far as they make it cheaper. */
HotVisitor propagate_constants;

/* Copies the code between a computation and the branches after which it is often not needed. */
HotVisitor isolate_dead_code;

/* Copies the tail of the hot path that starts here, from its first side entrance on. */
HotVisitor form_superblock;

/* Moves what isolate_dead_code has chosen to where it is needed. The body's graph no longer holds after this. */
void sink_dead_code(const Body *body);
