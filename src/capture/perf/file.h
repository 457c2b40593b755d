/* Reads what `perf record` writes, to a file or to a pipe. */
#pragma once

#include "model/machine/records.h"

#include <stdio.h>

/* Appends to `warnings` each thing that is wrong but leaves something to read. Fails if there are no branches. */
bool perf_file_read(FILE *file, const char *name, CodeModules *modules, RecordSink sink, RecordTotals *totals,
                    GPtrArray *warnings, GError **error);
