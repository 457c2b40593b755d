/* Gives each source decision an address, as a linker would: by file, then by function, then by line and column. */
#pragma once

#include "base/pair_table.h"
#include "model/profile/profile.h"
#include "model/trace/events.h"

typedef struct {
    const Function *function;
    const Decision *decision;
} Branch;

typedef struct {
    GArray *by_address; /* Of Branch. */
    PairTable addresses;
} Branches;

/* Lays out all of the profile's decisions, whether they ran or not. The profile must outlive the result. */
Branches branches_of(const Profile *profile);
void branches_clear(Branches *branches);

typedef enum {
    WAY_NONE,   /* Not a decision, or one that earlier ones have settled. */
    WAY_FALSE,  /* Of a condition. */
    WAY_TRUE,   /* Of a condition. */
    WAY_TARGET, /* Of a switch or a computed goto. */
} BranchOutcome;

BranchOutcome way_of(const Event *event);

/* The event must have a way. A decision of a library that a running program has loaded since goes after the others. */
uint32_t branches_address(Branches *branches, const Event *event);
