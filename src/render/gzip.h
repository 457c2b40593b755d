/* gzip's format, which pprof and the page's script both read. */
#pragma once

#include <glib.h>

/* `size` must be below 4 GiB. */
GBytes *gzipped(const void *data, size_t size);
