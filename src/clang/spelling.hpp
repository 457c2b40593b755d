// Where a piece of the AST is written, and how.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/Lex/Preprocessor.h>

#include <string>

namespace footpath
{

struct Spelled {
    clang::SourceLocation at; // In a file, never in a macro.
    std::string text;
};

class Spelling
{
public:
    explicit Spelling(clang::Preprocessor &preprocessor);

    // Where the range starts if it is written out in a file, and otherwise the use of the macro that holds it.
    clang::SourceLocation place(clang::SourceRange range) const;
    unsigned column(clang::SourceLocation at) const;

    // On one line and without comments. Inside a macro, it is the macro's name, a colon, and its words for that use.
    Spelled of(clang::SourceRange range) const;
    Spelled of_condition(const clang::Expr *condition) const;

    // Whether a token stands in a file, perhaps as part of a macro's argument, and not in a macro's definition.
    bool is_written_out(clang::SourceLocation token) const;
    bool has_own_line_in_argument(clang::SourceLocation token) const;

    // The use of a macro that is just this token, such as C's `and`; or else the token.
    clang::SourceLocation as_written(clang::SourceLocation token) const;
    // Tells apart the tokens that one use of a macro puts at one place in a file. 0 outside macros.
    uint32_t expansion(clang::SourceLocation token) const;

    bool is_system(clang::SourceLocation at) const;
    bool is_system(clang::FileEntryRef file) const;

    // Whether the user wrote this token, or it is part of assert or of a header that is included on request.
    bool is_users(clang::SourceLocation token) const;
    bool is_wanted_file(clang::SourceLocation at) const;

private:
    clang::CharSourceRange in_file(clang::SourceRange range) const;
    clang::SourceRange in_macro(clang::SourceRange range) const;
    std::string text(clang::CharSourceRange range) const;

    bool inherits_system(clang::FileID file) const;

    clang::Preprocessor &preprocessor;
    const clang::SourceManager &sources;
    const clang::LangOptions &language;
};

} // namespace footpath
