/* Shows a function's blocks to the mapping. */
#pragma once

#include "mapping/flow.h"
#include "mapping/marks.h"
#include "llvm/ir/ir.h"

Flow *flow_read(LLVMValueRef function, const Marks *marks);

/* As in BlockGraph. */
GArray *flow_ways_out(CompilerBlock block);

/* Whether a path must end before this instruction, and another start. */
bool flow_is_cut(LLVMValueRef instruction);
