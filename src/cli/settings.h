/* footpath.ini, which gives a project's options once for all commands. */
#pragma once

#include "base/error.h"

/* --config and --no-config. */
extern const GOptionEntry settings_options[];

/* Whether the file can set any of these, which end with an empty one. */
bool settings_can_set(const GOptionEntry *options);

/* Finds the file, and sets those of a command's options that its `arguments` have not. */
bool settings_apply(const GOptionEntry *options, char *const *arguments, GError **error);

/* The one that the file is in, or else the current one. */
const char *settings_folder(void);

/* Whether the option with this name has a value from the file. */
bool settings_gave(const char *name);

/* "footpath.ini sets exclude, remap; …", for g_free; or null if it has set nothing. */
char *settings_summary(void);
