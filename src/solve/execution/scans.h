/* What libc's functions find by looking at one byte after another. A witness keeps its strings short. */
#pragma once

#include "solve/execution/call.h"

/* As strlen, and strnlen. */
Value string_length(Machine *machine, Value string);
Value string_length_within(Machine *machine, Value string, Term limit);

/* These give a call's result. `limit` is the most bytes to look at, or null for a string that ends at its zero. */

/* As strcmp, strncmp and memcmp. */
Value scan_for_difference(const Call *call, Term limit, bool are_strings);
/* As strchr, strrchr and memchr. */
Value scan_for_byte(const Call *call, Term limit);
/* As strstr. */
Value scan_for_needle(const Call *call, const char *needle);
