/* Where a module's traps go. It is made once for each file, and serves every process. */
#pragma once

#include "capture/traps/sites.h"

/* With no `module`, it has only the sites that following a process needs. Its errors give the cause, and not the path.
 */
TrapPlan *trap_plan_new(const char *path, CodeModule *module, GError **error);
void trap_plan_free(TrapPlan *plan);
