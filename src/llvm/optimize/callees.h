/* Calls through pointers, to the targets that --footpath-callees has recorded. */
#pragma once

#include "llvm/optimize/body.h"
#include "llvm/optimize/routes.h"

/* Notes each one's site on the call itself, so that copies have it too. */
void callees_tag_calls(const SourceGraph *source);

/* The functions that a module defines, by their callee_id. */
GHashTable *callees_of(LLVMModuleRef module);

/* Makes the usual targets of hot calls direct, so that they can be inlined, and removes the tags. */
void callees_promote(LLVMValueRef function, const Record *record, GHashTable *callees, Thresholds thresholds);
