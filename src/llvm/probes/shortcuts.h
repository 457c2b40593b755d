/* Keeps a targeted build's obvious paths away from their counters: the inferred one, and the turns of obvious loops. */
#pragma once

#include "graph/plan.h"
#include "llvm/probes/places.h"

typedef struct Shortcuts Shortcuts;

/* Gives each ObviousLoop its loop counter, and counts that at its exits. The arguments must outlive the result. */
Shortcuts *shortcuts_new(const Ir *ir, LLVMValueRef function, const SourceGraph *source, const ProbePlan *plan,
                         const GArray *loops, Places *places);
void shortcuts_free(Shortcuts *shortcuts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shortcuts, shortcuts_free)

bool shortcuts_end_at(const Shortcuts *shortcuts, NodeId end);

/* If one does, branches on `sum` before `instruction`, and leaves the builder where only the other paths go. */
void shortcuts_divert(const Shortcuts *shortcuts, NodeId end, LLVMValueRef sum, LLVMValueRef instruction);
