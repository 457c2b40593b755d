/* Reads the files that the runtime writes: builds, slots and deaths. Errors give the cause alone. */
#pragma once

#include "abi/files.h"
#include "format/map/frames.h"

/* What one slot or death file holds. */
typedef struct {
    UnitFinder *find_unit;
    void *context;
    Counts *targeted_counts;
    GPtrArray *targeted_units;

    Counts *counts;
    Counts *frame_counts; /* The frames, as unfinished paths. */
    GArray *frames;       /* Of Frame, outermost first. */
    SlotOwner owner;
    uint32_t version; /* Of the file's format. */
    bool truncated;
    uint32_t losses;
} Recording;

void recording_init(Recording *recording, UnitFinder *find_unit, void *context);
void recording_clear(Recording *recording);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Recording, recording_clear)

/* The slot may be in use. It is read with pread, so that nothing done to the file meanwhile can crash the reader. */
bool slot_file_read(int descriptor, Recording *recording, GError **error);
bool death_file_decode(GBytes *file, Recording *recording, GError **error);
Build *build_file_decode(GBytes *file, uint64_t id, GError **error);

/* For g_free. */
char *owner_command(const SlotOwner *owner);

/* Format 1 has no origins, so there each file is one, and `file` is its id. */
uint64_t owner_origin(const SlotOwner *owner, uint32_t version, uint64_t file);

/* The process that `owner` describes, which is added if it is new. */
Process *profile_process_of(Profile *profile, const SlotOwner *owner, Fate fate);
