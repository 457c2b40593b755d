/* The profile that guides this compilation. */
#pragma once

#include "model/guide.h"
#include "llvm/ir.h"

/* Null if none is named. One that cannot be read in full is also null, and fails the compilation. */
Guide *guidance_read(LLVMModuleRef module);

/* Names the unit's functions that the guide does not have, and says what `becomes` of them. */
void guidance_name_strangers(LLVMModuleRef module, const Guide *guide, const Unit *unit, const char *becomes);
