/* Whether a running program is still writing to a slot or a manifest. */
#pragma once

#include "abi/files.h"

#include <stdbool.h>

/* Whether that process is still there, and has the file mapped. */
bool owner_is_running(const SlotOwner *owner, int descriptor, const char *path);

/* If it is not, the descriptor now has a flock of this kind, which keeps programs from taking the file. */
bool descriptor_is_held(int descriptor, const char *path, int lock);

bool file_is_held(const char *path);
