/* The wrappers' own options, for their help, their manual page and their completion. */
#pragma once

#include <glib.h>

/* Only the names, descriptions and placeholders are set. */
extern const GOptionEntry wrapper_options[];

extern const char wrapper_summary[], wrapper_details[];
