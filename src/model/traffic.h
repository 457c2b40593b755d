/* How often each step and edge of a function ran. */
#pragma once

#include "model/project.h"

typedef struct {
    uint64_t *steps; /* By node. */
    uint64_t *edges;
} Traffic;

Traffic traffic_of(const Subject *subject);
void traffic_clear(Traffic *traffic);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Traffic, traffic_clear)
