/* Cobertura's XML, as its coverage-04.dtd has it: a package for each folder, and a class for each file. */
#pragma once

#include "analysis/coverage/file_counts.h"

/* `files` is an array of FileCounts. Those below the current directory are named from there. */
GBytes *cobertura_of(const GArray *files);
