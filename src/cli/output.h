/* The files that commands write. Each may be -, for standard output. */
#pragma once

#include "cli/command.h"

/* -o FILE, for a command whose whole result is that file. */
extern const GOptionEntry output_options[];

/* The value of that option. Fails if there is none, or if it and --json both need standard output. */
const char *output_file(const Invocation *invocation, GError **error);

/* Writes that file, and under --json says so. */
bool output_finish(const Invocation *invocation, GBytes *contents, GError **error);

bool output_is_standard(const char *file);

/* For any other option that names a file to write. `file` may be null. */
bool output_check(const Invocation *invocation, const char *option, const char *file, GError **error);
bool output_write(const char *file, GBytes *contents, GError **error);
