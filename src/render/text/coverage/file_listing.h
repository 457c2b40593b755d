/* A source file with its counts, and with what lacks a test marked at its condition. */
#pragma once

#include "render/coverage_words.h"
#include "render/function_source.h"
#include "render/remarks.h"
#include "render/text/console.h"

/* Lists `range`, as far as the file goes. Without its text, only the lines with counts are listed. */
void file_listing_print(const Console *console, const FileCounts *file, const GPtrArray *text, LineRange range);

/* One line of figures after a title. */
void file_heading_print(const Console *console, const char *title, const FileCounts *file);
