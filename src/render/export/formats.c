#include "render/export/formats.h"

const ExportFormat export_formats[EXPORT_COUNT] = {
#define EXPORT(name, ...) {#name, name##_export, __VA_ARGS__},
#include "render/export/formats.def"
};
