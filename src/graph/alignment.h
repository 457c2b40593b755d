/* Lines up two sequences, as diff does. */
#pragma once

#include <glib.h>
#include <stdint.h>

#define UNMATCHED G_MAXUINT

/*
 * Returns, for each element of `second`, the index of the equal one of `first` that it stands for, or UNMATCHED. The
 * indexes rise. They are as many as can be, unless both sequences differ over thousands of elements. For g_free.
 */
guint *align_sequences(const uint64_t *first, guint first_count, const uint64_t *second, guint second_count);
