/* The kinds of coverage. Everything that lists them goes by this table. */
#pragma once

#include "analysis/coverage/file_counts.h"
#include "analysis/coverage/function_facts.h"

typedef enum {
#define FILE_KIND(id, ...) KIND_##id,
#define FUNCTION_KIND FILE_KIND
#include "analysis/coverage/kinds.def"
#undef FILE_KIND
#undef FUNCTION_KIND
    KIND_COUNT,
} CoverageKind;

typedef struct {
    uint64_t covered, total;
} Ratio;

static inline void ratio_count(Ratio *ratio, bool covered)
{
    ratio->covered += covered;
    ratio->total++;
}

typedef struct FunctionCoverage FunctionCoverage;

typedef void FileMeasure(Ratio *ratio, const FileCounts *file);
typedef void FunctionMeasure(FunctionCoverage *result, const FunctionFacts *facts);

#define FILE_KIND(id, name, ...) FileMeasure name##_in_file;
#define FUNCTION_KIND(id, name, ...) FunctionMeasure name##_in_function;
#include "analysis/coverage/kinds.def"
#undef FILE_KIND
#undef FUNCTION_KIND

typedef struct {
    const char *name, *title;
    FileMeasure *in_file; /* One of these two is null. */
    FunctionMeasure *in_function;
    unsigned needs;   /* DataFlags. */
    bool is_mean;     /* Its percentage is the mean of the functions' scores. */
    bool is_unlisted; /* Tables for people leave it out. */
} KindInfo;

extern const KindInfo coverage_kinds[KIND_COUNT];

static inline bool kind_needs_paths(CoverageKind kind)
{
    return coverage_kinds[kind].needs & HOLDS_PATHS;
}
