/* What this process says of itself in its files. Every function here needs the runtime's lock. */
#pragma once

#include "abi/files.h"

#include <stdbool.h>

SlotOwner *process_description(void);

/* After fork. */
void process_describe_child(void);

/* False in a child of vfork, which shares this memory with a process that goes on. It needs no lock. */
bool process_is_own(void);

/* One in another namespace cannot be asked, and so may be. */
bool process_may_be_alive(const SlotOwner *other);
