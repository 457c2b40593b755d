/* Verdicts as they are stored: in archives, and so in a data folder, which has a small archive for each function. */
#pragma once

#include "model/verdicts.h"

#define FINDING_TYPE "(tuayayaua(ayuay))"
#define VERDICTS_TYPE "(tttta" FINDING_TYPE ")"

/* The results are floating. What cannot be understood is read as unknown. */
GVariant *finding_encode(const Finding *finding);
Finding *finding_decode(GVariant *value);
GVariant *verdicts_encode(const Verdicts *verdicts);
Verdicts *verdicts_decode(GVariant *value);

bool verdicts_save(const char *folder, Verdicts *verdicts, GError **error);
