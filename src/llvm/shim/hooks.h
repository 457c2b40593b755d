/* What the passes call in the C side of the plugin. */
#pragma once

#include "abi/code.h"
#include "llvm/shim/shim.h"

#include <llvm-c/Types.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* False in the optimize mode, whose only pass is hook_optimize. */
bool hook_wants_probes(void);
/* `analyses` is LLVM's FunctionAnalysisManager, or null at -O0. */
void hook_optimize(LLVMModuleRef module, void *analyses);

/* At the start of the pipeline, before the vectoriser, and at the end. Each returns whether it changed anything. */
bool hook_insert_probes(LLVMModuleRef module, bool optimizing);
bool hook_promote_counts(LLVMValueRef function, void *analyses);
bool hook_lower_probes(LLVMModuleRef module, bool optimizing);

/* Whether hook_insert_probes has left the module to the linker, so that nothing may optimise it yet. */
bool hook_is_deferred(void);
/* Completes that in the linker. Returns whether anything was left, which then needs the rest of the pipeline. */
bool hook_link_traces(LLVMModuleRef module);

/* For shim_carry_plans: the "pcsections" of an instruction that has this plan. */
LLVMMetadataRef hook_fault_record(LLVMContextRef context, uint64_t number, const MarkedValue *values, size_t count);

/* For shim_write_code_table: what a subprogram's scopes hold but for their parent; null if it has no probes. */
const CodeScope *hook_code_scope(LLVMMetadataRef subprogram);

#ifdef __cplusplus
}
#endif
