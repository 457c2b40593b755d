#include "analysis/coverage/kinds.h"

const KindInfo coverage_kinds[KIND_COUNT] = {
#define FILE_KIND(id, name, title, ...) {#name, title, .in_file = name##_in_file, __VA_ARGS__},
#define FUNCTION_KIND(id, name, title, ...) {#name, title, .in_function = name##_in_function, __VA_ARGS__},
#include "analysis/coverage/kinds.def"
};
