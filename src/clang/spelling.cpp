#include "clang/spelling.hpp"

#include "mapping/front_end.h"
#include "clang/macro_text.hpp"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/Lexer.h>

using namespace clang;

namespace footpath
{

Spelling::Spelling(Preprocessor &preprocessor)
    : preprocessor(preprocessor), sources(preprocessor.getSourceManager()), language(preprocessor.getLangOpts())
{
}

CharSourceRange Spelling::in_file(SourceRange range) const
{
    return Lexer::makeFileCharRange(CharSourceRange::getTokenRange(range), sources, language);
}

SourceLocation Spelling::place(SourceRange range) const
{
    if (range.getBegin().isFileID())
        return range.getBegin();
    const CharSourceRange written = in_file(range);
    return written.isValid() ? written.getBegin() : sources.getExpansionLoc(range.getBegin());
}

unsigned Spelling::column(SourceLocation at) const
{
    const auto [file, offset] = sources.getDecomposedLoc(at);
    const unsigned column = sources.getColumnNumber(file, offset);
    const StringRef byte_order_mark = "\xef\xbb\xbf";
    const bool follows_mark = column == offset + 1 && sources.getBufferData(file).starts_with(byte_order_mark);
    return follows_mark ? column - static_cast<unsigned>(byte_order_mark.size()) : column;
}

std::string Spelling::text(CharSourceRange range) const
{
    return phrase_finish(words_in_file(preprocessor, range));
}

// All of one macro, inside another, is better known by its name.
static SourceRange widened(SourceRange range, const SourceManager &sources, const LangOptions &language)
{
    for (SourceLocation first, last; !sources.isMacroArgExpansion(range.getBegin()); range = {first, last}) {
        const auto length =
            static_cast<int>(Lexer::MeasureTokenLength(sources.getSpellingLoc(range.getEnd()), sources, language));
        if (!sources.isAtStartOfImmediateMacroExpansion(range.getBegin(), &first) ||
            !sources.isAtEndOfImmediateMacroExpansion(range.getEnd().getLocWithOffset(length), &last) ||
            first.isFileID() || sources.getFileID(first) != sources.getFileID(last))
            break;
    }
    return range;
}

// The innermost macro body that holds both ends of the range.
SourceRange Spelling::in_macro(SourceRange range) const
{
    for (SourceLocation begin = range.getBegin(); begin.isMacroID();
         begin = sources.getImmediateExpansionRange(begin).getBegin()) {
        for (SourceLocation end = range.getEnd(); end.isMacroID();
             end = sources.getImmediateExpansionRange(end).getEnd()) {
            // An argument with macros in it comes in several pieces.
            const bool are_in_one_argument = sources.isMacroArgExpansion(begin) && sources.isMacroArgExpansion(end) &&
                                             sources.getImmediateExpansionRange(begin).getBegin() ==
                                                 sources.getImmediateExpansionRange(end).getBegin();
            if (sources.getFileID(begin) != sources.getFileID(end) && !are_in_one_argument)
                continue;
            if (sources.isMacroArgExpansion(begin))
                return in_macro({sources.getImmediateSpellingLoc(begin), sources.getImmediateSpellingLoc(end)});
            return widened({begin, end}, sources, language);
        }
    }
    return {};
}

Spelled Spelling::of(SourceRange range) const
{
    const CharSourceRange written = in_file(range);
    if (written.isValid())
        return {written.getBegin(), text(written)};
    const CharSourceRange use = sources.getExpansionRange(range);
    const SourceRange body = in_macro(range);
    if (body.isInvalid())
        return {use.getBegin(), text(use)};
    const std::string name = text(CharSourceRange::getTokenRange(use.getBegin()));
    return {use.getBegin(), name + ": " + phrase_finish(words_with_arguments(preprocessor, body))};
}

Spelled Spelling::of_condition(const Expr *condition) const
{
    condition = condition->IgnoreImplicit();
    for (const Expr *inner = condition;;) {
        if (const auto *parentheses = dyn_cast<ParenExpr>(inner))
            inner = parentheses->getSubExpr()->IgnoreImplicit();
        else if (const auto *cast = dyn_cast<ExplicitCastExpr>(inner);
                 cast && sources.isInSystemMacro(cast->getBeginLoc()))
            inner = cast->getSubExprAsWritten();
        else
            return of(condition->getSourceRange());
        const SourceRange outer = condition->getSourceRange();
        const bool is_named = outer.getBegin().isMacroID() &&
                              sources.getFileID(outer.getBegin()) == sources.getFileID(outer.getEnd()) &&
                              widened(outer, sources, language) != outer;
        if (in_file(inner->getSourceRange()).isValid() || (in_file(outer).isInvalid() && !is_named))
            condition = inner;
    }
}

bool Spelling::is_written_out(SourceLocation token) const
{
    return sources.getSpellingLoc(token) == sources.getFileLoc(token);
}

bool Spelling::has_own_line_in_argument(SourceLocation token) const
{
    return token.isMacroID() && is_written_out(token) &&
           sources.getSpellingLineNumber(token) != sources.getExpansionLineNumber(token);
}

SourceLocation Spelling::as_written(SourceLocation token) const
{
    while (token.isMacroID() && !is_written_out(token)) {
        SourceLocation in_body = token, first, last;
        while (sources.isMacroArgExpansion(in_body))
            in_body = sources.getImmediateSpellingLoc(in_body);
        const auto length =
            static_cast<int>(Lexer::MeasureTokenLength(sources.getSpellingLoc(token), sources, language));
        if (!sources.isAtStartOfImmediateMacroExpansion(in_body, &first) ||
            !sources.isAtEndOfImmediateMacroExpansion(in_body.getLocWithOffset(length), &last))
            break;
        token = first;
    }
    return token;
}

uint32_t Spelling::expansion(SourceLocation token) const
{
    uint32_t hash = 0;
    for (; token.isMacroID(); token = sources.getImmediateMacroCallerLoc(token)) {
        // An argument is known by the parameter that it stands for. Pasted tokens have no lasting place.
        const SourceLocation in_body = sources.getSpellingLoc(
            sources.isMacroArgExpansion(token) ? sources.getImmediateExpansionRange(token).getBegin() : token);
        hash = hash * 65599 + 1 + (sources.isWrittenInScratchSpace(in_body) ? 0 : sources.getFileOffset(in_body));
    }
    return hash;
}

bool Spelling::is_system(FileEntryRef file) const
{
    return SrcMgr::isSystem(preprocessor.getHeaderSearchInfo().getFileDirFlavor(file));
}

bool Spelling::inherits_system(FileID file) const
{
    const OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
    return entry && SrcMgr::isSystem(sources.getSLocEntry(file).getFile().getFileCharacteristic()) &&
           !is_system(*entry);
}

// CMake precompiles the user's headers through a file that it forces in with -include, and calls a system header.
bool Spelling::is_system(SourceLocation at) const
{
    if (!sources.isInSystemHeader(at))
        return false;
    const FileID own = sources.getFileID(sources.getExpansionLoc(at));
    FileID cause = own;
    while (inherits_system(cause))
        cause = sources.getFileID(sources.getIncludeLoc(cause));
    return cause == own || sources.getFileEntryRefForID(sources.getFileID(sources.getIncludeLoc(cause)));
}

bool Spelling::is_wanted_file(SourceLocation at) const
{
    const PresumedLoc presumed = sources.getPresumedLoc(at);
    return presumed.isValid() && hook_wants_file(presumed.getFilename(), is_system(at));
}

bool Spelling::is_users(SourceLocation token) const
{
    if (token.isInvalid())
        return false;
    token = as_written(token);
    const SourceLocation spelled = sources.getSpellingLoc(token);
    if (token.isFileID() || !is_system(spelled) || is_wanted_file(spelled))
        return true;
    while (sources.isMacroArgExpansion(token))
        token = sources.getImmediateSpellingLoc(token);
    return Lexer::getImmediateMacroName(token, sources, language) == "assert";
}

} // namespace footpath
