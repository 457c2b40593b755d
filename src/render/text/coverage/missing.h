/* What lacks a test, a line each, in the form of a compiler's messages, which editors can jump to. */
#pragma once

#include "render/coverage_words.h"
#include "render/remarks.h"
#include "render/text/console.h"

void missing_print(const Console *console, const Coverage *coverage);

void remark_print(const Console *console, const Remark *remark);
