/* A function that is reached from outside its unit logs its entry and its return. */
#pragma once

#include "llvm/ir/ir.h"

/*
 * Makes direct calls reach a version of their callee that logs neither, and everything else one that does. The bodies'
 * instructions are not valid afterwards.
 */
void separate_entries(const Ir *ir, const GArray *bodies);
