/*
 * What one origin had counted at some moment. An origin is a data folder as one machine writes it, or a labelled run.
 * Its counts only grow, so a later snapshot holds all of an earlier one, and a merge keeps just the later.
 */
#pragma once

#include "model/profile/counts.h"

/* Counts whose origin is not known, as in an interval between two archives of format 1, can only be added up. */
enum { UNKNOWN_ORIGIN = 0 };

typedef struct {
    uint64_t origin;
    uint64_t run; /* The labelled run that the counts belong to, or 0. */
    /* The interval that it covers, on a clock that ticks with each count. `since` is 0 unless it was subtracted. */
    uint64_t since, until;
    GBytes *packed;  /* Its counts, at a few bytes each: a merge may hold thousands of snapshots. */
    Counts *pending; /* More of them, until it is sealed. */
} Snapshot;

/* Snapshots with one id are of one origin, from one moment on. */
uint64_t snapshot_id(uint64_t origin, uint64_t run, uint64_t since);

Snapshot *snapshot_new(uint64_t origin, uint64_t run, uint64_t since);
void snapshot_free(Snapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_free)

/* Packs the pending counts, and sets `until`. */
void snapshot_seal(Snapshot *snapshot);

/* Appends the packed counts. Returns false if they are damaged. */
bool snapshot_unpack(const Snapshot *snapshot, Counts *counts);

/* Takes all its counts out, to be changed as `pending` and sealed again. They are tidy. */
Counts *snapshot_reopen(Snapshot *snapshot);

/* Orders two sealed snapshots with one id, the earlier first. */
int snapshot_compare(const Snapshot *left, const Snapshot *right);
