/* What stacks' frames are called. Each returns printable text, for g_free. */
#pragma once

#include "analysis/calls/call_tree.h"

char *frame_title(SampledFrame frame);

/* "#12 of scan: one turn of the loop at line 91". `title` is its function's. */
char *path_frame_title(const CountedPath *counted, const char *title);

char *call_node_title(const CallTreeNode *node);
