/*
 * A recorder's table of counters cannot move, and grows with each library. Reserving room for the most would count
 * against `ulimit -v` and mlockall. So each gets a range far from where the kernel puts mappings, and claims only what
 * it uses of that. Every function here needs the runtime's lock.
 */
#pragma once

#include "abi/files.h"

#include <stdbool.h>

enum { RANGE_BYTES = 1 << 20 };

typedef struct {
    char *start;      /* Null if there is none. */
    bool is_reserved; /* No distant range was free, so all of this one is claimed. */
} AddressRange;

/* Its first `bytes` are claimed. */
AddressRange range_new(size_t bytes);

/* Makes a part of it safe to map over. That fails if the program has come to use those addresses. */
bool range_claim(AddressRange range, const void *address, size_t bytes);
