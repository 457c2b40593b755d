/* A module's text and stubs as a new process should have them, with the stubs at one distance from the text. */
#pragma once

#include "capture/traps/sites.h"

typedef struct {
    uint64_t area; /* In the module's own addresses, below which it may wrap. */
    uint8_t *text, *stubs;
    uint8_t bytes[];
} TrapLayout;

/* The plan owns it, and keeps it up to date. */
const TrapLayout *trap_layout_at(TrapPlan *plan, uint64_t area);

/* Call it when what a site wants has changed. */
void trap_layouts_refresh(const TrapPlan *plan, const TrapSite *site);

/* Takes every trap out. */
void trap_layouts_close(TrapPlan *plan);
