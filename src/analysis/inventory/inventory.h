/* What does the data hold? */
#pragma once

#include "model/profile/profile.h"

/* By path, and the oldest first. These arrays do not own their elements. */
GPtrArray *builds_in_order(const Profile *profile);

GPtrArray *runs_in_order(const Profile *profile);

/* Whether a later one of builds_in_order has the same path. */
bool build_is_replaced(const GPtrArray *builds, guint i);

/* Their indexes. Those that have been replaced are the first to be left out. */
GArray *builds_to_list(const GPtrArray *builds, guint most);
