/* What the C and C++ libraries' functions do to memory. */
#pragma once

#include "llvm/memory/logger.h"

/* Logs that, around a call. Returns false, and logs nothing, for a function that is not known. */
bool log_library_call(Logger *logger, LLVMValueRef call);
