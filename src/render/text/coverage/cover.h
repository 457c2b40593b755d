/* Coverage, for people. */
#pragma once

#include "render/coverage_words.h"
#include "render/text/console.h"

typedef enum {
    COVER_OVERVIEW,
    COVER_DETAIL, /* Of a few chosen functions: their missing pairs too. */
    COVER_BY_FILE,
    COVER_BY_FOLDER,
    COVER_BY_FUNCTION,
    COVER_TOTALS,
    COVER_MISSING,
    COVER_COMPLETING,
} CoverView;

/* No list is longer than `most`. */
void cover_print(const Console *console, const Project *project, const Coverage *coverage, CoverView view, guint most);

typedef enum { OF_TOTAL, OF_EACH_FILE, OF_LOST } ThresholdSubject;

/* A threshold that the user has set, and what came of it. */
typedef struct {
    ThresholdSubject subject;
    CoverageKind kind;
    double limit; /* The least percentage, or the most that may be lost. */
    bool is_from_settings;
    bool passed;
} Threshold;

void witnesses_print(const Console *console, const Path *path, const GArray *witnesses);
