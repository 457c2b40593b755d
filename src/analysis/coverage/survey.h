/* What is known of one function's coverage. */
#pragma once

#include "analysis/coverage/def_use.h"
#include "analysis/coverage/demand.h"
#include "analysis/feasibility/feasibility.h"

typedef struct {
    const Subject *subject;
    const Scope *scope;
    const Traffic *traffic;
    const Demand *demand;
    DefUse *def_use;
    const Feasibility *feasibility;
    bool is_small; /* It has few enough paths to go through them all. */
} Survey;
