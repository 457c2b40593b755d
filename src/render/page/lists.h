/* The page's folders, files and functions, with their figures. There may be very many, so they are written in pieces.
 */
#pragma once

#include "render/page/content.h"

void page_write_lists(FILE *stream, const PageContent *content);

/* With five digits. */
Json *page_share(double share);
