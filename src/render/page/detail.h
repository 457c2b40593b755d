/* What the page reads when it shows one function. */
#pragma once

#include "render/page/content.h"

/* `files` is from page_files_new. Text that those have is not repeated. */
Json *page_detail(const PageContent *content, GHashTable *files, const FunctionCoverage *function);

/* The function as each side of the page's diff ran it. */
Json *page_sides(const PageContent *content, GHashTable *files, const Contrast *contrast);
