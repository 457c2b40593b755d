/* Compresses a thread's chunks with zstd, on a stack of its own: the thread's may be small. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct Packer Packer;

/* Null if out of memory. */
Packer *packer_new(void);
void packer_free(Packer *packer);

enum { PACKER_HEADROOM = 256 };

/*
 * Returns the packed bytes and sets their number; or null. They hold until the next call, and the PACKER_HEADROOM bytes
 * before them are the caller's to write. Signals must be blocked.
 */
uint8_t *packer_pack(Packer *packer, const uint8_t *bytes, size_t count, size_t *packed_count);
