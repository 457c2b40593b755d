/* Which paths a sample belongs to. One whose path is known only in part is shared among all that fit, by their counts.
 */
#pragma once

#include "model/project/project.h"

typedef struct {
    CountedPath *counted;
    double fraction;
} PathShare;

/* An array of PathShare, largest first; empty if no path of the function has run. `node` is in that function. */
GArray *path_shares_of(const FunctionProfile *profiled, const StackNode *node);
