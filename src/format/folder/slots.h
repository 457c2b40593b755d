/* Reads a slot, which may be in use. Errors give the cause alone. */
#pragma once

#include "format/folder/recording.h"

bool slot_read(int descriptor, uint64_t id, Recording *recording, GError **error);

/* Whether a test has begun in its process. */
bool slot_has_tests(int descriptor);

/* The active Tenants of a slot whose lock does not show that they are running. Empty for any other file. */
GArray *slot_unlocked_tenants(int descriptor);
