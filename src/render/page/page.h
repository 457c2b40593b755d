/* One HTML file that needs nothing else. It holds data and the script in web/, which draws all that is seen. */
#pragma once

#include "analysis/calls/call_graph.h"
#include "analysis/coverage/coverage.h"
#include "analysis/hot/hot_paths.h"
#include "render/function_source.h"
#include "render/json/json.h"

/* Paths of each kind that a function's view lists, at most. */
enum { PAGE_PATHS_RUN = 500, PAGE_PATHS_MISSING = 12 };

typedef struct {
    const char *title;
    const Project *project;
    const Scope *scope;
    const Coverage *coverage; /* With PAGE_PATHS_MISSING. */
    const HotPaths *hot;
    const CallGraph *calls;
    SourceFinder *find_source;
    Json *views; /* More of the index, by the name of the view that reads it. */
} PageContent;

GBytes *page_of(const PageContent *content);

/* The two parts of the data, as web/data.js describes them. */
Json *page_index(const PageContent *content);
Json *page_detail(const PageContent *content, const FunctionCoverage *function);
