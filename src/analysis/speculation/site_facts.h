/* What the code says of a call, without a run: its nano-patterns, and what it may share with its continuation. */
#pragma once

#include "model/map/call_table.h"

typedef struct SiteReader SiteReader;

/* The table must outlive it, and have every function that it is asked about. */
SiteReader *site_reader_new(const CallTable *calls);
void site_reader_free(SiteReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SiteReader, site_reader_free)

/* `node` is the call's step, or NO_NODE if that is not known. */
Features site_features(SiteReader *reader, const Function *caller, NodeId node, const Function *callee);

/* The step of a call on a line, which is by the callee's name if one is; or NO_NODE. */
NodeId call_on_line(const Function *caller, uint32_t line, const Function *callee);
