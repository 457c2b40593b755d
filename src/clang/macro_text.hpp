// A piece of a macro's body, with the arguments of one use in place of the parameters.
#pragma once

#include <clang/Lex/Preprocessor.h>

#include <string>

namespace footpath
{

struct Word {
    std::string text;
    bool follows_space;
    clang::tok::TokenKind kind;
};

using Words = std::vector<Word>;

// Without comments. Both ends are in one file.
Words words_in_file(clang::Preprocessor &preprocessor, clang::CharSourceRange range);

// The first and the last token are in one file, or in the body of one use of a macro. Macros in it stay as they are.
Words words_with_arguments(clang::Preprocessor &preprocessor, clang::SourceRange range);

std::string on_one_line(const Words &words);

} // namespace footpath
