/* Rules that move source files from one folder to another: -ffile-prefix-map when compiling, --remap when reading. */
#pragma once

#include "model/map/map.h"

typedef struct {
    char *from, *to; /* Folders. `from` may be ".", which holds every relative path. */
    bool used;
} Rename;

/* An array of Rename. The last that matches a path is the one that applies. */
typedef GArray Renames;

Renames *renames_new(void);
void renames_add(Renames *renames, const char *from, const char *to);

/* Returns an interned path, and notes which rule was used. */
const char *renames_apply(Renames *renames, const char *path);

/* Also gives its functions their new keys. Returns whether anything changed; `encoded` and `id` are then stale. */
bool unit_rename_files(Unit *unit, Renames *renames);
