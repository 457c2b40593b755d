/* What programs have written, as the readers of slots of each format gather it. Errors give the cause alone. */
#pragma once

#include "abi/slots.h"
#include "format/map/frames.h"

/* The frames that one thread has, or has left. */
typedef struct {
    Tenant tenant;
    uint32_t id;
    bool has_switched; /* They are those of several stacks. */
    bool truncated;
    DecodedFrames decoded;
    uint64_t test; /* The run of the test that it is in, or 0. */
} RecordedThread;

/* A test that began in a slot's process. Its Run has its counts. */
typedef struct {
    Run *run;
    Tenant tenant;
} RecordedTest;

/* What one slot or death file holds. */
typedef struct {
    FrameSource source;
    uint64_t origin, run;
    bool is_shared;  /* Its being held says nothing of any one tenant. */
    Counts *counts;  /* Without those of its tests. */
    GArray *threads; /* Of RecordedThread. */
    GArray *tests;   /* Of RecordedTest. */
    uint32_t losses;
    Profile *profile; /* Takes the stacks that its samples' counts refer to. */

    Counts *targeted_counts;
    GPtrArray *targeted_units;
} Recording;

void recording_init(Recording *recording, UnitFinder *find_unit, void *context);
void recording_clear(Recording *recording);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Recording, recording_clear)

/* A slot may be in use. It is read with this, so that nothing done to the file meanwhile can crash the reader. */
bool read_at(int descriptor, void *data, uint64_t bytes, uint64_t offset, GError **error);

/* `unit` is null for an overflow table. It may change `words`. */
bool recording_add_table(Recording *recording, const Unit *unit, uint64_t *words, uint64_t bytes, GError **error);

/* The same for an array of Gain, which is changed. `words` is the table as it was later. Returns false if corrupt. */
bool recording_add_gains(Recording *recording, const Unit *unit, const uint64_t *words, uint64_t length, GArray *gains);

/* Nothing is added for a frame without a path. */
void counts_add_prefix(Counts *counts, const Frame *frame, CountKind kind, uint64_t count);

/* After the last table. */
void recording_infer(Recording *recording);

RecordedThread *recording_add_thread(Recording *recording, const Tenant *tenant, uint32_t id);

Build *build_file_decode(GBytes *file, uint64_t id, GError **error);

/* For g_free. */
char *owner_command(const SlotOwner *owner);

/* Format 1 has no origins, so there each file is one, and `file` is its id. */
uint64_t owner_origin(const SlotOwner *owner, uint32_t version, uint64_t file);

/* The process that `owner` describes, which is added if it is new. */
Process *profile_process_of(Profile *profile, const SlotOwner *owner, Fate fate);
