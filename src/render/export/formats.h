/* The formats in which other tools take the data. */
#pragma once

#include "model/project/project.h"

typedef struct {
    const Project *project;
    const GPtrArray *functions; /* The FunctionProfiles that were chosen. */
    const GArray *files;        /* Of FileCounts, for a format that is of coverage; otherwise null. */
    bool (*wants_lcov_2)(void);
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
} ExportFormat;

extern const ExportFormat export_formats[EXPORT_COUNT];
