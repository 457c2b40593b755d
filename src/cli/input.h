/* Reads the DATA operands of a command, and tells the user what is wrong with them. */
#pragma once

#include "analysis/hot/hot_paths.h"
#include "cli/chosen_runs.h"
#include "cli/command.h"

extern const GOptionEntry input_options[];

/* Applies --remap. The functions that read DATA do so themselves. */
void input_remap(Profile *profile);

/* The same for the maps' paths alone, which keeps their ids. */
void input_rename_files(const Profile *profile);

/* The same for one interned path. */
const char *input_renamed(const char *path);

/* Reports each of the profile's problems, and makes the exit status EXIT_BAD_INPUT if it has one. */
void input_tell_problems(Invocation *invocation, const Profile *profile);

/* The operand at `index`, or the default. */
const char *input_name(const Invocation *invocation, guint index);

/*
 * Merges the operands from `first` on. What cannot be read is reported and left out, and makes the exit status
 * EXIT_BAD_INPUT. Fails only if nothing can be read.
 */
Profile *input_read(Invocation *invocation, guint first, GError **error);

/* What messages call the operands from `first` on. */
const char *input_title(const Invocation *invocation, guint first);

/* As input_read, and fails too if no program has run. The second keeps only what --run chooses. */
Profile *input_read_runs(Invocation *invocation, guint first, GError **error);
Profile *input_read_chosen(Invocation *invocation, guint first, GError **error);
Profile *input_read_named(Invocation *invocation, const char *name, GError **error);

/* Reads a program, or all those in a folder. */
Profile *input_find_programs(const char *path, GError **error);

/* Says which --remap rules have moved nothing. input_project does so itself. */
void input_warn_of_idle_renames(const Profile *profile);

/* Gives a program the counts and verdicts in the data `name`, if that exists, and none of its maps. */
bool input_add_knowledge(Invocation *invocation, Profile *program, const char *name, GError **error);

/* Ends the progress line, and says so if some counts are known to be missing. The second makes the project first. */
void input_warn_of_gaps(const Project *project);
Project *input_project(const Profile *profile);

/* Fails if the data, which is called `name`, is only an edge profile. Says so if a part of it is. */
bool input_needs_paths(const Project *project, const char *name, GError **error);

#define OF_OPTIMISED_LINES                                                                                             \
    "estimates: one instruction may serve several lines, and counts for only one\nBuild with -O0 for exact lines."

#define WEIGHT_NAMES "work|time|cache-misses|mispredictions"

/* Reads the value of --by, which may be null. Fails unless the project has that measure. */
bool input_choose_weight(const Project *project, const char *name, Metric *by, GError **error);

/* Says which of these Subjects' files are no longer what was compiled. */
void input_warn_of_edits(const Profile *profile, const GPtrArray *subjects);

/* Names the functions whose counts are left out, since they are of an older version. */
void input_warn_of_set_aside(const Project *project);
