/* From a command's arguments to the functions that it is about, in one pass. */
#pragma once

#include "cli/command.h"
#include "model/project/select.h"

typedef struct {
    Profile *profile;
    Project *project;
    GPtrArray *functions; /* The FunctionProfiles that the options choose. */
} LoadedProfile;

typedef struct {
    guint first;          /* The first operand that is DATA. */
    char *const *objects; /* Folders of code that may never have started; or null. */
    bool with_outlines;
    FileMatch match;
    bool may_be_empty; /* It is no error if no function is chosen. */
} LoadPlan;

/* Reads, chooses runs, resolves, checks the command's needs and filters. `loaded` starts as zeros; clear it either way.
 */
bool profile_load(LoadedProfile *loaded, Invocation *invocation, LoadPlan plan, GError **error);

/* The last three of those steps, for a `profile` that the caller has set. */
bool profile_resolve(LoadedProfile *loaded, const Invocation *invocation, LoadPlan plan, GError **error);

void loaded_profile_clear(LoadedProfile *loaded);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LoadedProfile, loaded_profile_clear)

/* Adds the maps of the programs, or of all those in the folders, in a null-terminated list. */
bool profile_add_programs(Profile *profile, Invocation *invocation, char *const *paths, GError **error);
