/* Chooses runs and processes by the names that `footpath runs` lists. */
#pragma once

#include "model/profile/profile.h"

/* --run. */
extern const GOptionEntry run_options[];

/* Its values, and then null; or null if it is not given. */
char *const *runs_wanted(void);

/* True of every process if there is no --run. */
bool process_is_wanted(const Profile *profile, const Process *process);

/* A value of --run that names none of these Processes; or null. */
const char *run_without_process(const Profile *profile, const GArray *processes);

/* Leaves only the counts and processes of the labelled runs that --run names, if it is given. With no `error`, a name
 * may match none. */
bool keep_wanted_runs(Profile *profile, const char *data, GError **error);

/* The labelled Runs that have this label, or else match it as a glob or an id. Fails, listing labels, if none does. */
GPtrArray *runs_named(const Profile *profile, const char *data, const char *name, GError **error);
