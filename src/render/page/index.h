/* What the page reads at once: all that its overview and its lists show. */
#pragma once

#include "render/page/content.h"

/* Without the lists of files and functions. */
Json *page_index(const PageContent *content);
