/* footpath's one error domain. A message says what and where; a second line, if it has one, says what to do. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Sets `error` and returns false. */
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
