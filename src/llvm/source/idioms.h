/* How clang 19 spells things in IR. All that the plugin assumes about its names and patterns is here. */
#pragma once

#include "llvm/ir/ir.h"

/* The variable through which jumps out of a scope tell its cleanups where to go next. */
bool is_cleanup_slot(LLVMValueRef address);

/* Whether an instruction is part of a path's cost: whether clang emits it at every -O level, for the user's code. */
bool has_cost(LLVMValueRef instruction);

/* A call in which a path may be left for good. */
bool is_call_site(LLVMValueRef instruction);

/* Whether it may change what the user's code reads, and is there at every -O level. */
bool may_write(LLVMValueRef instruction);

/* setjmp, vfork and their like: the path sum means nothing when they return again. */
bool returns_twice(LLVMValueRef instruction);

bool begins_catch(LLVMValueRef instruction);

/* Where an exception meets `noexcept`. The frames that it crossed are wanted for the backtrace. */
bool is_terminate_block(LLVMBasicBlockRef block);

bool is_coroutine(LLVMValueRef function);
bool is_suspend_switch(LLVMValueRef terminator);

/* The branch that decides whether a co_await suspends. */
bool is_await_branch(LLVMValueRef instruction);

/* Where a coroutine's body is over. */
bool is_coroutine_end(LLVMBasicBlockRef block);

/* A test for a `case low ... high` too wide for the switch itself. */
bool is_case_range_test(LLVMBasicBlockRef block);

/* Whether the load only keeps a variable alive for a debugger, as under -Og. */
bool is_fake_read(LLVMValueRef load);
