/* Compresses a thread's chunks, as phrases or with zstd, on a stack of its own: the thread's may be small. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Compressor Compressor;

/* Null if out of memory. */
Compressor *compressor_new(bool is_for_memory);
void compressor_free(Compressor *compressor);

enum { COMPRESSOR_HEADROOM = 256 };

/*
 * Returns the packed bytes and sets their number; or null. They hold until the next call, and the COMPRESSOR_HEADROOM
 * bytes before them are the caller's to write. Signals must be blocked.
 */
uint8_t *compressor_pack(Compressor *compressor, const uint8_t *bytes, size_t count, size_t *packed_count);
