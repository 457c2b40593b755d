/* What a call may do to its thread, as far as the module shows. */
#pragma once

#include "llvm/ir/ir.h"

typedef struct CalleeFacts CalleeFacts;

CalleeFacts *callee_facts_new(LLVMModuleRef module);
void callee_facts_free(CalleeFacts *facts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalleeFacts, callee_facts_free)

/* After a switch of stack or a fork, a call may come back on another thread, or in another process. */
bool may_change_thread(const CalleeFacts *facts, LLVMValueRef instruction);

/* Whether the function may be recursive, and none of its calls may change thread. */
bool recurs_on_one_thread(const CalleeFacts *facts, LLVMValueRef function);
