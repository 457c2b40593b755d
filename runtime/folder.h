/* The data folder: where it is, and files in it. Every function here needs the runtime's lock. */
#pragma once

#include "abi/files.h"
#include "system.h"
#include "text.h"

/* Settles the folder's place and creates it, on the first call. Returns whether it can be written. */
bool folder_prepare(void);

/* What this process's counts are known by in a merge; see OriginRecord. */
uint64_t folder_origin(void);

/* The id that `footpath run` gave this run, or 0. */
uint64_t folder_run(void);

/* Changes that to a run that has slots of its own. */
void folder_enter_run(uint64_t run);

/* The subfolder in which this process finds its slots. */
const char *folder_slots(void);

/* Opens the file `id` of a subfolder, or the subfolder itself if `id` is 0. */
long folder_open(const char *subfolder, uint64_t id, int flags);
long folder_stat(const char *subfolder, uint64_t id, struct stat *status);
void folder_remove(const char *subfolder, uint64_t id);

/* Opens a new file that readers ignore. Finishing gives it its name if `result` is 0, and removes it otherwise. */
long folder_begin_file(const char *subfolder);
long folder_reopen_file(void);
long folder_finish_file(const char *subfolder, uint64_t id, long result);

typedef struct {
    const void *data;
    size_t bytes;
} Piece;

/* Writes a whole file at once. With a `kind`, a header for the pieces goes first. */
long folder_write(const char *subfolder, uint64_t id, FileKind kind, const Piece *pieces, size_t count);

/* Writes to standard error, unless the program has replaced it. Returns whether it did. */
bool folder_say(const Text *message);

/* Says on standard error, once in the life of the program, that counts are being lost and why. */
void folder_report(long error);

/* Reports it if the slot `id` has been deleted since it was opened. */
void folder_check_kept(uint64_t id);

/* Makes `path` absolute, against the current directory. */
void make_absolute(Text *result, const char *path);
