// The words of a piece of source, for the text of a condition.
#pragma once

#include "mapping/macro_words.h"

#include <clang/Lex/Preprocessor.h>

namespace footpath
{

// Without comments. Both ends are in one file.
Phrase words_in_file(clang::Preprocessor &preprocessor, clang::CharSourceRange range);

// The first and the last token are in one file, or in the body of one use of a macro. Macros in it stay as they are.
Phrase words_with_arguments(clang::Preprocessor &preprocessor, clang::SourceRange range);

} // namespace footpath
