/* Which module the program's code is in. QEMU maps its files at the addresses that it sees. */
#pragma once

#include "capture/emulation/memory.h"

typedef struct {
    uint64_t start, end, offset;
    uint32_t module;  /* 0 if it is not kept. */
    GArray *triggers; /* Or null. It is never freed. */
} GuestMapping;

void regions_start(void);

/* Asks footpath the first time, on a page that `thread` owns. */
GuestMapping region_at(uint64_t address, const SharedPage *thread);

/* Something else may soon be mapped there. */
void regions_forget(uint64_t start, uint64_t size);

static inline CodeAddress region_address(const GuestMapping *region, uint64_t address)
{
    return code_address(region->module, address - region->start + region->offset);
}

bool region_has_trigger(const GuestMapping *region, CodeAddress address);
