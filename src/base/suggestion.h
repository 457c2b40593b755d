/* Guesses what a mistyped name was meant to be. */
#pragma once

#include <glib.h>

/* "Did you mean fclose?", for g_free; or null if none of the strings in `names` is close. */
char *suggestion_for(const char *typed, const GPtrArray *names);
