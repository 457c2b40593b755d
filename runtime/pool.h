/* The slots of this process, and who has them. Every function here needs the runtime's lock. */
#pragma once

#include "slot.h"

extern Slot *pool_slots;

/* What every file of this process says of it. */
const SlotOwner *pool_process(void);

/* False in a child of vfork, which shares this memory with a process that goes on. */
bool pool_is_own_process(void);

/* Tells readers, through every slot that has a file, that some counts are missing. */
void pool_note_loss(void);

/* Gives the calling thread a slot: one that an earlier thread is done with, or a new one. Null if out of memory. */
Slot *pool_take(void);

/* Gives every slot so many entries, before a probe can look at them. Returns false if out of memory. */
bool pool_fit_entries(uint32_t count);

/* Maps the counters of the module that holds unit `index`. Returns false if out of memory. */
bool pool_attach(Slot *slot, uint32_t index);

/* Marks the end of the process, in every slot, as meant or not. */
void pool_set_ending(bool on_purpose);

/* Around fork. The child's slots get files of their own, at the same addresses, since frames hold pointers to them. */
void pool_before_fork(const Slot *own);
void pool_after_fork_in_parent(void);
void pool_after_fork_in_child(void);
