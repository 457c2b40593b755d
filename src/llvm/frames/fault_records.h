/*
 * Writes the table of faults; see abi/faults.h. Each instruction that may fault gets a plan. Its record is made when
 * there is machine code, and so it is known where the path sums are.
 */
#pragma once

#include "llvm/frames/fault_sites.h"

typedef struct FaultPlan FaultPlan;

/* `cells` has what the frame is known to hold there, simplified. Null if the record would be too long. For g_free. */
FaultPlan *fault_plan_new(const GArray *frames, const FrameState *cells, unsigned cell_count);

/* The module's unit must have been emitted. */
void fault_plan_attach(const Ir *ir, LLVMValueRef instruction, const FaultPlan *plan);
void fault_record_attach_to_function(const Ir *ir, LLVMValueRef function, const Function *source);

/* Last of all, once debug info has been stripped. */
void fault_records_finish(const Ir *ir);

/* The table is made with the machine code, and its addresses have 32 bits. */
bool fault_records_fit(LLVMModuleRef module);
