/* An address space of the command's, and the modules in it that have traps. */
#pragma once

#include "capture/traps/layout.h"
#include "capture/traps/tracee.h"
#include "model/machine/records.h"

/* What all processes share. */
typedef struct {
    CodeModules *modules;
    RecordTotals *totals;
    GHashTable *plans; /* By file and version; null for one that gets no traps. */
} TrapCatalogue;

typedef struct {
    TrapPlan *plan;
    const TrapLayout *layout;
    uint64_t bias;
} PatchedModule;

typedef struct TracedSpace {
    int memory;                 /* Its file in /proc. */
    GArray *modules;            /* Of PatchedModule. */
    unsigned threads;           /* That use it now. */
    struct TracedSpace *parent; /* That it was forked from, or null. */
    uint64_t call_instruction;
} TracedSpace;

/* For an exec; or with a parent, as that is at a fork. It is counted. */
TracedSpace *space_new(TracedSpace *parent);

/* Once its first thread has stopped. */
void space_open(TracedSpace *space, Tracee *tracee);

void space_release(TracedSpace *space);

/* Puts traps in what has been mapped since the last time. Returns whether that is the first module whose coverage is
 * wanted. */
bool space_load(TracedSpace *space, Tracee *tracee, TrapCatalogue *catalogue);

/* The one whose text or stubs are there, or null. */
const PatchedModule *space_module_at(const TracedSpace *space, uint64_t address);

/* Brings a site up to date. Other threads may be running. */
void space_update(const TracedSpace *space, const PatchedModule *module, const TrapSite *site);

/* Goes up whenever text changes that another thread may be running. */
uint64_t space_text_changes(void);

/* Lets a dispatch go to this target from now on. */
void space_mark(const TracedSpace *space, const PatchedModule *module, const TrapSite *site, uint64_t target);

/* For a thread that is to make a call, in a space that is not loaded. Returns whether it can. */
bool space_find_call(TracedSpace *space, Tracee *tracee);

/* Updates every site, once the layouts are closed. */
void space_close(const TracedSpace *space);

bool space_read(const TracedSpace *space, uint64_t address, void *bytes, size_t count);
