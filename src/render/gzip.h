#pragma once

#include <glib.h>

GBytes *gzipped(const void *data, size_t size);
