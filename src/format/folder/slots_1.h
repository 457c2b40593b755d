/* Slots of format 1, which each held one thread at a time, and the death files that took over their frames. */
#pragma once

#include "format/folder/recording.h"

/* `size` is the file's. */
bool slot_1_read(int descriptor, uint64_t id, uint64_t size, Recording *recording, GError **error);
bool death_file_decode(GBytes *file, uint64_t id, Recording *recording, GError **error);

/* Names the file that holds what `owner` left in the slot `slot`. */
uint64_t death_id(uint64_t slot, const SlotOwner *owner);
