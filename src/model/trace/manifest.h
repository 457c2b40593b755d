/* The code that one traced process ran. */
#pragma once

#include "model/map/map.h"

typedef struct {
    const Unit *unit; /* Null if its map is missing. */
    uint32_t index;
} FunctionPage;

typedef struct ProcessManifest {
    GPtrArray *units;
    GArray *pages;    /* Of FunctionPage, by number. */
    uint32_t version; /* Of its files' format. */
    /* The Frames in the words that a flight recorder has listed. */
    GArray *(*read_frames)(const struct ProcessManifest *manifest, const GArray *words);
} ProcessManifest;

/* Or null. */
static inline const Unit *manifest_unit(const ProcessManifest *manifest, uint64_t id)
{
    for (guint i = 0; i < manifest->units->len; i++)
        if (((const Unit *)manifest->units->pdata[i])->id == id)
            return manifest->units->pdata[i];
    return NULL;
}
