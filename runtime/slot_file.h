/* Gives a slot's memory a file behind it. Every function here needs the runtime's lock. */
#pragma once

#include "slot.h"

/* An open slot file. When it cannot be read or grown, the user is told and memory stands in. */
typedef struct {
    Slot *slot;
    long descriptor;
    uint64_t end;
    Extent *extents;
    size_t extents_bytes;
    uint32_t count;
    uint32_t cursor; /* Extents are mostly asked for in the order in which they were made. */
    struct {
        uint8_t *address;
        uint64_t offset, bytes;
    } pending; /* Neighbours are mapped in one call. */
    bool out_of_memory;
    bool has_holes;
} SlotFile;

/* At most `new_extents` may be added before it is closed. */
void slot_file_open(SlotFile *file, Slot *slot, uint32_t new_extents);

bool slot_file_has(SlotFile *file, ExtentKind kind, uint64_t key);

/* Maps an extent over `address`, adding it to the file if it is new. It can be used once the file is closed. */
void slot_file_map(SlotFile *file, ExtentKind kind, uint64_t key, void *address, uint64_t bytes);

/* Frees the disk blocks that hold only zeros, in the counters of units that this process does not have. */
void slot_file_trim(SlotFile *file);

/* Returns false if some extent got neither file nor memory. */
bool slot_file_close(SlotFile *file);
