/* Reads a data folder, or an archive in its place. */
#pragma once

#include "model/profile/profile.h"

/* As data_read, but quick: it leaves out the counts that only regenerating the traces would give. */
Profile *data_read_without_traces(const char *path, GError **error);

/*
 * Reads the slots in which these Runs and the tests inside them have counted, and that no process holds any more, into
 * a profile that has only the maps that they need. Appends their ids to `ids`, and to `locks` the descriptors that keep
 * others from claiming them.
 */
Profile *folder_take_slots(const char *folder, const Run *const *runs, guint count, GArray *ids, GArray *locks);

/* The ids of the files, or else of the folders, in a subfolder; sorted. */
GArray *folder_list(const char *folder, const char *subfolder, bool want_folders, GError **error);

/* The subfolder for the slots of a labelled run. */
char *folder_slots_of(uint64_t run);

/* Returns a descriptor that holds a flock on the folder. Readers share it; whoever moves counts has it alone. */
int folder_lock(const char *folder, int operation);
