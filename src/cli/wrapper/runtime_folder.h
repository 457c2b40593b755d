/* Where the runtime for a target is. */
#pragma once

#include "target/target.h"

#include <glib.h>

/* For g_free. A null target is this machine. Fails if footpath was built without that runtime. */
char *runtime_folder(const Target *target, GError **error);
