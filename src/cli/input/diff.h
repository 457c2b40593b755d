/* The file that --diff names. */
#pragma once

#include "model/project/changes.h"
#include "model/project/project.h"

/* A `name` of - is standard input. The rest is as for diff_file_decode. */
Changes *diff_read(const char *name, bool keeps_textless, GError **error);

/* A Unit by each file that it was compiled from. */
GHashTable *units_by_file(const Project *project);

/* The first line that the diff adds and that the file, as the unit was built from it, does not have; or 0. */
uint32_t diff_first_misfit(const Profile *profile, const ChangedFile *file, const Unit *unit);
