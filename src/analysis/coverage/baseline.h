/* What was covered in earlier data and no longer is, and the reverse. Code that has been deleted is neither. */
#pragma once

#include "analysis/coverage/coverage.h"
#include "model/project/moved_lines.h"

typedef struct {
    CoverageKind kind; /* Of definitions, lines, branches or MC/DC. */
    Position at, was_at;
    union {
        const Function *function;
        const BranchCount *branch;
        const ConditionCount *condition;
    };
} CoverageChange;

/* Each GArray is of CoverageChange, by file and in the order of lines. */
typedef struct {
    const Coverage *base;
    const GArray *files; /* The later FileCounts. */
    GArray *lost, *gained;
    GArray *unrun;     /* Lines that are new, and did not run. */
    GPtrArray *absent; /* The base's FileCounts of which the later data has no line. */
    bool has_common_code;
} Baseline;

/* Both must outlive the result. */
Baseline *baseline_new(const Coverage *base, const Coverage *coverage, const MovedLines *moved);
void baseline_free(Baseline *baseline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Baseline, baseline_free)

/* Takes all that ran in one of the `absent` files for lost. */
void baseline_lose_file(Baseline *baseline, const FileCounts *file);

guint changes_of_kind(const GArray *changes, CoverageKind kind);
