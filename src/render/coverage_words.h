/* The figures of coverage, as all output for people has them. */
#pragma once

#include "analysis/coverage/coverage.h"

/* Why some functions have no figures of this kind. */
const char *lack_text(const Totals *totals, CoverageKind kind);

/* People are shown each template once. */
static inline CoverageKind kind_as_shown(CoverageKind kind)
{
    return kind == KIND_FUNCTIONS ? KIND_DEFINITIONS : kind;
}

/* Each of these returns a string for g_free. */

/* "87.5%", rounded down so that 100% means all; or "-". */
char *percent_text(double percent);

/* "3 of 4" */
char *ratio_text(const Totals *totals, CoverageKind kind);

/* "+1.5", "-0.25" or "0", in points; or "-" if either has no figure. */
char *points_text(const Totals *before, const Totals *after, CoverageKind kind);

/* "parse", or "max (3 instantiations)" */
char *definition_title(const FunctionCoverage *function);
