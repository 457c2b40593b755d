/* What the formats in XML share. */
#pragma once

#include "analysis/coverage/file_counts.h"

/* Users' text, fit for an attribute. For g_free. */
char *as_xml(const char *text);

/* Readers join each file's name to this. From a build folder it is the project's root, where the sources are. */
const char *source_folder(const GArray *files);
