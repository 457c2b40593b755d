/* What a page is made from. web/data.js describes the data that it becomes. */
#pragma once

#include "analysis/calls/call_graph.h"
#include "analysis/coverage/coverage.h"
#include "analysis/hot/hot_paths.h"
#include "analysis/selection/line_tests.h"
#include "render/function_source.h"
#include "render/json/json.h"
#include "render/text/diff.h"

/* How many of each a page lists, at most. The paths are a function's. */
enum { PAGE_PATHS_RUN = 500, PAGE_PATHS_MISSING = 12, PAGE_FINDINGS = 200 };

/* So many functions' details are packed together. */
enum { DETAILS_IN_PACK = 32 };

typedef struct {
    const char *title;
    const Project *project;
    const Scope *scope;
    const Coverage *coverage;
    const HotPaths *hot;
    const CallGraph *calls;
    const TestIndex *tests;
    SourceFinder *find_source;
    Json *views;                     /* More of the index, by the name of the view that reads it. */
    const Diff *diff;                /* Or null. */
    const Profile *side_profiles[2]; /* Those of its sides. */
} PageContent;
