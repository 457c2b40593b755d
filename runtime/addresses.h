/*
 * Frames and entries cannot move, and a few threads need much room for them. Reserving it for all would count against
 * `ulimit -v` and mlockall. So each slot gets a range far from where the kernel puts mappings, and claims only what it
 * uses of that. Every function here needs the runtime's lock.
 */
#pragma once

#include "abi/files.h"

#include <stdbool.h>

enum { RANGE_BYTES = 2 * FRAME_STORE_BYTES };

typedef struct {
    char *start;      /* Aligned to RANGE_BYTES. Null if there is none. */
    bool is_reserved; /* No distant range was free, so all of this one is claimed. */
} AddressRange;

/* Its first `bytes` are claimed. */
AddressRange range_new(size_t bytes);

/* Makes a part of it safe to map over. That fails if the program has come to use those addresses. */
bool range_claim(AddressRange range, const void *address, size_t bytes);

/* Gives back a part that was claimed. A reserved range goes back whole. */
void range_release(AddressRange range, void *address, size_t bytes);
