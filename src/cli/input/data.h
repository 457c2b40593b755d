/* Reads the DATA operands of a command, and tells the user what is wrong with them. */
#pragma once

#include "cli/command.h"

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

/* As input_read, and fails too if no program has run. */
Profile *input_read_runs(Invocation *invocation, guint first, GError **error);

/* The same for one name that need be no operand. */
Profile *input_read_named(Invocation *invocation, const char *name, GError **error);

/* Reads a program, or all those in a folder. */
Profile *input_find_programs(const char *path, GError **error);

/* Gives a program the counts and verdicts in the data `name`, if that exists, and none of its maps. */
bool input_add_knowledge(Invocation *invocation, Profile *program, const char *name, GError **error);
