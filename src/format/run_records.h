/* Changes a data folder: the records of `footpath run`, and emptying it. */
#pragma once

#include "model/profile/profile.h"

/* Makes the folder if there is none. Fails unless it can be written. */
bool data_create(const char *folder, GError **error);

/* Moves what a profile holds into the folder's record of that id. */
bool run_record_add(const char *folder, uint64_t id, Profile *addition, GError **error);

/* Creates the folder. A labelled run is recorded at once, so that its counts have their label even if we are killed. */
bool run_record_begin(const char *folder, const Run *run, GError **error);

/* The value of RUN_VARIABLE for the run's processes. */
char *run_record_variable(const Run *run);

/*
 * Records how the run ended. A labelled run's slots are replaced by their counts. A run without a label adds one to the
 * record for `program` and its exit status, unless a signal ended it.
 */
bool run_record_end(const char *folder, const Run *run, const char *program, GError **error);

/*
 * The same for `run --each-test`: the first of the Runs is the suite, and the rest are its runner's tests. Slots that
 * take little room are left as they are, since reading them can take longer than a quick suite did.
 */
bool run_record_end_suite(const char *folder, const GPtrArray *runs, GError **error);

/* Whether a test has begun inside one of the run's own processes. */
bool run_has_tests_inside(const char *folder, const Run *run);

/* Removes what footpath wrote in a folder or archive, and nothing else. Counts the slots that were in use. */
bool data_reset(const char *path, unsigned *slots_in_use, GError **error);

/* Writes a small archive for the function. */
bool verdicts_save(const char *folder, Verdicts *verdicts, GError **error);
