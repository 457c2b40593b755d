#include "clang/macro_text.hpp"

#include <clang/Lex/Lexer.h>
#include <clang/Lex/MacroInfo.h>

using namespace clang;

namespace footpath
{

Phrase words_in_file(Preprocessor &preprocessor, CharSourceRange range)
{
    const LangOptions &language = preprocessor.getLangOpts();
    const std::string written = Lexer::getSourceText(range, preprocessor.getSourceManager(), language).str();
    const char *start = written.c_str();
    Lexer lexer(SourceLocation(), language, start, start, start + written.size());
    Phrase words = {};
    for (const char *previous_end = start;;) {
        Token token;
        lexer.LexFromRawLexer(token);
        if (token.is(tok::eof))
            return words;
        const char *end = lexer.getBufferLocation();
        StringRef word(end - token.getLength(), token.getLength());
        if (word.starts_with("\\") && token.needsCleaning())
            word = word.drop_front().ltrim();
        phrase_add(&words, word.data(), word.size(), word.begin() != previous_end);
        previous_end = end;
    }
}

Phrase words_with_arguments(Preprocessor &preprocessor, SourceRange range)
{
    const SourceManager &sources = preprocessor.getSourceManager();
    const SourceLocation begin = range.getBegin(), end = range.getEnd();
    if (sources.getFileID(begin) != sources.getFileID(end))
        return {};
    if (begin.isMacroID() && sources.isMacroArgExpansion(begin))
        return words_with_arguments(preprocessor,
                                    {sources.getImmediateSpellingLoc(begin), sources.getImmediateSpellingLoc(end)});
    const Phrase body = words_in_file(
        preprocessor, CharSourceRange::getTokenRange(sources.getSpellingLoc(begin), sources.getSpellingLoc(end)));
    if (begin.isFileID())
        return body;
    const Phrase use = words_with_arguments(preprocessor, sources.getImmediateExpansionRange(begin).getAsRange());
    const IdentifierInfo *name = use.count ? preprocessor.getIdentifierInfo(use.words->text) : nullptr;
    const MacroInfo *macro =
        name ? preprocessor.getMacroDefinitionAtLoc(name, sources.getExpansionLoc(begin)).getMacroInfo() : nullptr;
    Phrase parameters = {};
    for (unsigned i = 0; macro && i < macro->getNumParams(); i++)
        phrase_add(&parameters, macro->params()[i]->getNameStart(), macro->params()[i]->getLength(), false);
    const Phrase result = phrase_substituted(body, parameters, use);
    for (const Phrase &used : {body, parameters, use})
        free(used.words);
    return result;
}

} // namespace footpath
