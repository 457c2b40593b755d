/* Writes the table of faults; see abi/faults.h. LLVM lists the addresses of instructions that have such a record. */
#pragma once

#include "llvm/frames/fault_sites.h"

/* What a frame's cells and the thread's sums are known to hold at some point. Each state has been simplified. */
typedef struct {
    FrameState *cells;
    unsigned cell_count;
    FrameState *sums; /* MAX_NOTED_SUMS of them. */
} KnownCells;

typedef struct {
    unsigned index;
    LLVMValueRef sum;
} NotedSum;

/*
 * Appends the numbers of a record for `frames` to `record`, and to `notes` the NotedSums that must be stored first,
 * which `known` then has. Either may be null.
 */
void fault_record_plan(const GArray *frames, const KnownCells *known, GByteArray *record, GArray *notes);

/* The module's unit must have been emitted. */
void fault_record_attach(const Ir *ir, LLVMValueRef instruction, const GByteArray *record);
void fault_record_attach_to_function(const Ir *ir, LLVMValueRef function, const Function *source);

/* Last of all, once debug info has been stripped. */
void fault_records_finish(const Ir *ir);

/* The table is made with the machine code, and its addresses have 32 bits. */
bool fault_records_fit(LLVMModuleRef module);
