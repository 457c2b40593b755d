/* Groups differences that have one cause, within a function and along calls. */
#pragma once

#include "analysis/spectra/comparison.h"

/* Every Story of these Contrasts, each with its cause. The array owns them. */
GPtrArray *stories_new(const GPtrArray *contrasts, const Criteria *criteria);

/* Those that have no cause, with their consequences filled in. */
GPtrArray *stories_in_order(const GPtrArray *all, bool by_growth);
