/* The frames that a flight recorder lists, from which regeneration can start in the middle of a run. */
#pragma once

#include "model/trace/manifest.h"
#include "model/trace/transition.h"

/* Returns a DecoderFrame for each frame in `frame_words`, outermost first. The other two are from TOKEN_FRAMES. */
GArray *listed_frames(DecoderCache *cache, const ProcessManifest *manifest, const GArray *frame_words, bool is_in_call,
                      uint64_t depth);
