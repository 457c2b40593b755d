/* What follows a TraceBlock: a zstd frame, or the phrases of abi/phrases.h. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <zstd.h>

/* `count` is the room in `tokens`, and becomes their number. Returns false if they are damaged, or do not fit. */
bool tokens_unpack(ZSTD_DCtx *unpacker, const uint8_t *packed, size_t bytes, uint8_t *tokens, size_t *count);
