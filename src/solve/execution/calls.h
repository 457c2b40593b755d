/* Calls: followed if the callee is at hand and within bounds, modelled if it is libc's, and otherwise unknown. */
#pragma once

#include "solve/execution/call.h"

/* `operands` has the arguments, and last the callee. */
Value call_value(Machine *machine, LLVMValueRef instruction, const Value *operands);

/* Each returns false unless it knows the callee. */
bool model_memory_call(Call *call);
bool model_character_call(Call *call);
bool model_input_call(Call *call);

/* A call through a pointer that is an input: the test supplies the function, so its result is an input too. */
void model_stub_call(Call *call);

/* Whether a test must replace this function, to give the results that it chooses. */
bool is_input_function(LLVMValueRef function, char *const *extra);

/* Whether libc, libm or the C++ library defines this symbol. */
bool is_from_library(const char *symbol);
