/* A profile for pprof and the viewers that read its format. Each path is a frame below its function's. */
#pragma once

#include "analysis/hot/hot_paths.h"

GBytes *pprof_of(const Project *project, const HotPaths *hot);
