/* Coverage, for people. */
#pragma once

#include "analysis/coverage/coverage.h"
#include "render/text/console.h"

typedef enum {
    COVER_OVERVIEW,
    COVER_DETAIL, /* Of a few chosen functions: their missing pairs too. */
    COVER_BY_FILE,
    COVER_BY_FUNCTION,
    COVER_COMPLETING,
} CoverView;

/* No list is longer than `most`. */
void cover_print(const Console *console, const Project *project, const Coverage *coverage, CoverView view, guint most);

/* A threshold that the user has set, and what came of it. */
typedef struct {
    CoverageKind kind;
    double percent;
    bool passed;
} Threshold;

void witnesses_print(const Console *console, const Path *path, const GArray *witnesses);

/* "87.5%", rounded down so that 100% means all; or "-". For g_free. */
char *percent_text(double percent);

/* "3 of 4". For g_free. */
char *ratio_text(const Totals *totals, CoverageKind kind);
