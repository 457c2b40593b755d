/* What a profile holds: builds, runs, and processes that died or are running. */
#pragma once

#include "render/text/console.h"

void inventory_print(const Console *console, const Profile *profile, guint most);
