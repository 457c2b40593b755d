/* One HTML file that needs nothing else. It holds data and the script in web/, which draws all that is seen. */
#pragma once

#include "render/page/content.h"

GBytes *page_of(const PageContent *content);
