/* The frames that a flight recorder lists, from which regeneration can start in the middle of a run. */
#pragma once

#include "model/trace/roster.h"
#include "model/trace/stretch.h"

/* Returns an Activity for each frame in `cells`, outermost first. The other two are from TOKEN_FRAMES. */
GArray *snapshot_frames(Atlas *atlas, const Roster *roster, const GArray *cells, bool is_in_call, uint64_t depth);
