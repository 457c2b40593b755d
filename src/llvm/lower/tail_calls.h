/*
 * A call in tail position keeps its caller's frame, so that backtraces are whole. But a chain of such calls may be far
 * longer than a stack, so once the stack is deep they count their path first, and jump.
 */
#pragma once

#include "llvm/ir/ir.h"

void keep_deep_tail_calls(const Ir *ir);
