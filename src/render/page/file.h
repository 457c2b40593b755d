/* What the page reads when it shows one file. */
#pragma once

#include "render/page/content.h"

/* By interned path: the functions that have code in each file. */
GHashTable *page_files_new(const PageContent *content);

/* The hash of the version of it that the page has; 0 if it has none. */
uint64_t page_file_hash(GHashTable *files, const char *path);

Json *page_file(const PageContent *content, GHashTable *files, const FileCounts *file);
