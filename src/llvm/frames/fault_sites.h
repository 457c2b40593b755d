/* The frames that each instruction would show if it faulted. */
#pragma once

#include "llvm/frames/locations.h"
#include "llvm/frames/states.h"

typedef struct {
    FrameState place, state; /* Without its path, and with it if it `has_path`. */
    bool has_path, is_wide;
} FaultFrame;

typedef struct FaultSites FaultSites;

FaultSites *fault_sites_new(const SiteLocations *locations, const Unit *unit);
void fault_sites_free(FaultSites *sites);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FaultSites, fault_sites_free)

/* Inlining must be over, and counts must not have been merged. A call that the optimiser has made gets a site. */
void fault_sites_add(FaultSites *sites, const Ir *ir, LLVMValueRef function);

/* An array of FaultFrame, outermost first; null for an instruction that cannot fault, or whose place is lost. */
const GArray *fault_sites_frames(const FaultSites *sites, LLVMValueRef instruction);

/* Null for a function without probes. */
const Function *fault_sites_function(const FaultSites *sites, LLVMValueRef function);
