/* Whether a running program is still writing to a slot or a manifest. */
#pragma once

#include <stdbool.h>

/* If it is not, the descriptor now has a flock of this kind, which keeps programs from taking the file. */
bool descriptor_is_held(int descriptor, const char *path, int lock);

bool file_is_held(const char *path);
