/* Specialises calls for the targets and sizes that --footpath-callees has recorded. */
#pragma once

#include "mapping/source_graph.h"
#include "model/project/guide.h"
#include "llvm/ir/ir.h"
#include "llvm/shim/transforms.h"

/* Notes each one's site on the call itself, so that copies have it too. */
void callees_tag_calls(const SourceGraph *source);

/* The same for the sizes of memcpy and memset, for shim_specialise_sizes. */
void callees_note_sizes(LLVMValueRef function, const GuideRecord *record);

/* The functions that a module defines, by their callee_id. */
GHashTable *callees_of(LLVMModuleRef module);

/* Makes the usual targets of hot calls direct, so that they can be inlined, and removes the tags. */
void callees_promote(LLVMValueRef function, const GuideRecord *record, GHashTable *callees, Thresholds thresholds);
