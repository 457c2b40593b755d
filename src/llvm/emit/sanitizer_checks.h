/* The checks that UBSan has clang put into a function, before any pass. `solve` sees the code without them. */
#pragma once

#include "llvm/ir/ir.h"

/* The blocks stay, since they are known by their numbers. */
void sanitizer_checks_remove(LLVMModuleRef module);
