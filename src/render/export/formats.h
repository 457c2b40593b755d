/* The formats in which other tools take the data. */
#pragma once

#include "analysis/coverage/baseline.h"

typedef struct Summary {
    const Coverage *whole;
    const Coverage *changed;  /* Of the lines of a diff; or null. */
    const char *diff_problem; /* Why that cannot be trusted; or null. */
    const Baseline *baseline; /* Or null. */
    const Project *project;
    /* The lines of a file as it was built; or null. */
    const GPtrArray *(*find_source)(const struct Summary *summary, const char *path);
} Summary;

/* lcov 2.0 and 2.1 refuse records of MC/DC. */
typedef enum { LCOV_1, LCOV_2_0, LCOV_2_2 } LcovVersion;

typedef struct {
    const Project *project;
    const GPtrArray *functions; /* The FunctionProfiles that were chosen. */
    const GArray *files;        /* Of FileCounts, for a format that is of coverage; otherwise null. */
    const Summary *summary;     /* For a format that is one; otherwise null. */
    LcovVersion (*lcov_version)(void);
    GPtrArray *notes; /* Takes a message, for g_free, about anything that the format cannot hold. */
} ExportInput;

typedef GBytes *Exporter(const ExportInput *input, GError **error);

enum {
#define EXPORT(name, ...) EXPORT_##name,
#include "render/export/formats.def"
#undef EXPORT
    EXPORT_COUNT,
};

#define EXPORT(name, ...) Exporter name##_export;
#include "render/export/formats.def"
#undef EXPORT

typedef struct {
    const char *name;
    Exporter *write;
    unsigned needs;      /* DataFlags. */
    bool is_of_coverage; /* It has what `cover` counts, and takes the options for that. */
    bool is_summary;     /* It is for people, and takes --against. */
} ExportFormat;

extern const ExportFormat export_formats[EXPORT_COUNT];
