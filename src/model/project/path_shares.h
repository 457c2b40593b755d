/* Which paths a sample belongs to. One whose path is known only in part is shared among all that fit, by their counts.
 */
#pragma once

#include "model/project/project.h"

typedef struct {
    CountedPath *counted;
    double fraction;
} PathShare;

typedef struct PathShares PathShares;

PathShares *path_shares_new(void);
void path_shares_free(PathShares *known);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PathShares, path_shares_free)

/* An array of PathShare that `known` owns, largest first. It is empty if `profiled` is null, or has run no path. */
const GArray *path_shares_of(PathShares *known, const FunctionProfile *profiled, const StackNode *node);
