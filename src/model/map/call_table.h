/* Which function a call by name reaches. */
#pragma once

#include "model/map/map.h"

typedef struct CallTable CallTable;

CallTable *call_table_new(void);
void call_table_free(CallTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallTable, call_table_free)

/* The unit must outlive the table. Where several define one global symbol, the last to be added wins. */
void call_table_add(CallTable *table, const Unit *unit);

/* The function with this key, or null. All copies of one are the same pointer. */
const Function *call_table_function(const CallTable *table, uint64_t key);

/* Null unless step `node` of the caller, which must be in the table, calls a function that is in it. */
const Function *call_table_callee(const CallTable *table, const Function *caller, NodeId node);

/* The same for each step on a list of EdgeIds. */
GPtrArray *call_table_callees(const CallTable *table, const Function *caller, const GArray *edges);
