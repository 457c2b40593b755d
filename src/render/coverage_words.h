/* What all output for people says of coverage. */
#pragma once

#include "analysis/coverage/baseline.h"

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

/* "line 12", or "lines 12-15" */
char *range_text(LineRange range);

/* Puts a user's text in a sentence. */
typedef char *Quoter(const char *text);
Quoter in_backquotes;

/* "`n > 0` was never true" */
char *untaken_text(const BranchCount *branch, Quoter *quote);

/* "`b` is not shown to matter: test `a` true, `b` false" */
char *unshown_text(const ConditionCount *condition, Quoter *quote);

typedef struct {
    Position at;
    char *text;
} Remark;

/*
 * An array of Remark about a file's untaken outcomes and unshown conditions, in order. It says nothing of lines that
 * never ran, nor of conditions that were never reached and that another remark explains.
 */
GArray *remarks_on(const FileCounts *file, Quoter *quote);

/* An array of Remark about an array of CoverageChange. Neighbouring lines are one, and speak for their outcomes. */
GArray *remarks_on_changes(const GArray *changes, const GArray *files, bool is_lost, Quoter *quote);

/* "1 function, 4 lines and 2 outcomes", or "nothing". */
char *changes_text(const GArray *changes);
