#include "addresses.h"

#include "system.h"

#include <sys/mman.h>

/* The kernel fills the addresses near the libraries first. This is still where sanitizers expect a program's memory. */
static const uintptr_t distance = UINT64_C(2) << 40;

enum { MOST_TRIES = 8 };

/* Kernels before 4.17, and some emulators, take the address as a hint. */
static bool claim(const void *address, size_t bytes)
{
    const long result = SYSTEM(mmap, address, bytes, PROT_NONE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
    if (result >= 0 && result != (long)address)
        SYSTEM(munmap, result, bytes);
    return result == (long)address;
}

AddressRange range_new(size_t bytes)
{
    static uintptr_t last;
    if (!last) {
        void *usual = reserve_addresses(page_bytes());
        SYSTEM(munmap, usual, usual ? page_bytes() : 0);
        last = (uintptr_t)usual > 2 * distance ? ((uintptr_t)usual - distance) / RANGE_BYTES * RANGE_BYTES : 1;
    }
    for (int tries = 0; tries < MOST_TRIES && last > distance; tries++) {
        last -= RANGE_BYTES;
        if (claim((void *)last, bytes))
            return (AddressRange){(char *)last, false};
    }
    return (AddressRange){reserve_addresses(RANGE_BYTES), true};
}

bool range_claim(AddressRange range, const void *address, size_t bytes)
{
    return range.is_reserved || claim(address, bytes);
}
