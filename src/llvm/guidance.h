/* The profile that guides this compilation. */
#pragma once

#include "model/guide.h"
#include "llvm/ir.h"

/*
 * Null if none is named. One that cannot be read in full is also null, and fails the compilation. A note names the
 * unit's functions that it does not have, and says what `becomes` of them.
 */
Guide *guidance_read(LLVMModuleRef module, const Unit *unit, const char *becomes);
