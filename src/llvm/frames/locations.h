/* Which site each debug location is at. The optimiser keeps locations up to date, and they do not hinder it. */
#pragma once

#include "mapping/source_graph.h"
#include "llvm/ir/ir.h"

typedef struct SiteLocations SiteLocations;

SiteLocations *site_locations_new(void);
void site_locations_free(SiteLocations *locations);

/* Before it has probes. */
void site_locations_add(SiteLocations *locations, LLVMValueRef function, const SourceGraph *source);

typedef struct {
    const Function *function;
    NodeId site;
} SourceSite;

/* Appends the SourceSites of the functions with probes that a location is in, outermost first. A site may be NO_NODE.
 */
void site_locations_find(const SiteLocations *locations, LLVMMetadataRef location, GArray *sites);

/* Null for a function without probes, or without debug info. */
const Function *site_locations_function(const SiteLocations *locations, LLVMValueRef function);

/* Whether a signal can come of the instruction itself, and not of a function that it calls. */
bool may_fault(LLVMValueRef instruction);
