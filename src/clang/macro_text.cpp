#include "clang/macro_text.hpp"

#include <clang/Lex/Lexer.h>
#include <clang/Lex/MacroInfo.h>

using namespace clang;

namespace footpath
{

Words words_in_file(Preprocessor &preprocessor, CharSourceRange range)
{
    const LangOptions &language = preprocessor.getLangOpts();
    const std::string written = Lexer::getSourceText(range, preprocessor.getSourceManager(), language).str();
    const char *start = written.c_str();
    Lexer lexer(SourceLocation(), language, start, start, start + written.size());
    Words words;
    for (const char *previous_end = start;;) {
        Token token;
        lexer.LexFromRawLexer(token);
        if (token.is(tok::eof))
            return words;
        const char *end = lexer.getBufferLocation();
        StringRef word(end - token.getLength(), token.getLength());
        if (word.starts_with("\\") && token.needsCleaning())
            word = word.drop_front().ltrim();
        words.push_back({word.str(), word.begin() != previous_end, token.getKind()});
        previous_end = end;
    }
}

std::string on_one_line(const Words &words)
{
    std::string text;
    for (const Word &word : words)
        text += (word.follows_space && !text.empty() ? " " : "") + word.text;
    return text;
}

static int change_of_depth(const Word &word)
{
    return (word.kind == tok::l_paren) - (word.kind == tok::r_paren);
}

// `use` is a name and a list in parentheses. The last parameter takes all that is left.
static std::vector<Words> arguments_in(const Words &use, size_t count)
{
    std::vector<Words> arguments(count);
    int depth = 0;
    for (size_t i = 2, index = 0; count && i + 1 < use.size(); i++) {
        depth += change_of_depth(use[i]);
        if (!depth && use[i].kind == tok::comma && index + 1 < count)
            index++;
        else
            arguments[index].push_back(use[i]);
    }
    return arguments;
}

static bool is_operand(const Word &word)
{
    return word.kind == tok::raw_identifier || tok::isLiteral(word.kind);
}

// Such as `a`, `f(x + 1)` or `p->items[i]`, which needs no parentheses.
static bool is_postfix_expression(const Words &words)
{
    int depth = 0;
    for (size_t i = 0; i < words.size(); i++) {
        const tok::TokenKind kind = words[i].kind;
        const bool joins = kind == tok::period || kind == tok::arrow || kind == tok::coloncolon;
        const bool opens = kind == tok::l_paren || kind == tok::l_square;
        const bool follows_value = i && (is_operand(words[i - 1]) || words[i - 1].kind == tok::r_paren);
        if (!depth && !joins && !opens && (!is_operand(words[i]) || follows_value))
            return false;
        depth += opens - (kind == tok::r_paren || kind == tok::r_square);
    }
    return !words.empty();
}

// Whether the word stands alone in parentheses that are not those of a call or a cast.
static bool is_wrapped(const Words &body, size_t index)
{
    if (!index || index + 1 == body.size() || body[index - 1].kind != tok::l_paren ||
        body[index + 1].kind != tok::r_paren)
        return false;
    const bool is_called = index > 1 && (is_operand(body[index - 2]) || body[index - 2].kind == tok::r_paren ||
                                         (body[index - 2].kind == tok::greater && !body[index - 1].follows_space));
    return !is_called &&
           (index + 2 == body.size() || (!is_operand(body[index + 2]) && body[index + 2].kind != tok::l_paren));
}

static Words substitute(const Words &body, const MacroInfo &macro, const std::vector<Words> &arguments)
{
    Words words;
    bool pastes = false;
    for (size_t i = 0; i < body.size(); i++) {
        const auto *parameter =
            llvm::find_if(macro.params(), [&](const IdentifierInfo *name) { return name->getName() == body[i].text; });
        const bool is_parameter = parameter != macro.params().end();
        Words more = is_parameter ? arguments[static_cast<size_t>(parameter - macro.params().begin())] : Words{body[i]};
        bool follows_space = body[i].follows_space && !pastes;
        pastes = body[i].kind == tok::hashhash;
        if (pastes || more.empty())
            continue;
        const bool is_string = is_parameter && i && body[i - 1].kind == tok::hash;
        const bool unwraps = is_parameter && is_wrapped(body, i) && is_postfix_expression(more);
        if (is_string)
            more = {{'"' + Lexer::Stringify(on_one_line(more)) + '"', false, tok::string_literal}};
        if (is_string || unwraps) {
            follows_space = words.back().follows_space;
            words.pop_back();
        }
        more.front().follows_space = follows_space;
        llvm::append_range(words, more);
        i += unwraps;
    }
    return words;
}

Words words_with_arguments(Preprocessor &preprocessor, SourceRange range)
{
    const SourceManager &sources = preprocessor.getSourceManager();
    const SourceLocation begin = range.getBegin(), end = range.getEnd();
    if (sources.getFileID(begin) != sources.getFileID(end))
        return {};
    if (begin.isMacroID() && sources.isMacroArgExpansion(begin))
        return words_with_arguments(preprocessor,
                                    {sources.getImmediateSpellingLoc(begin), sources.getImmediateSpellingLoc(end)});
    Words body = words_in_file(
        preprocessor, CharSourceRange::getTokenRange(sources.getSpellingLoc(begin), sources.getSpellingLoc(end)));
    if (begin.isFileID())
        return body;
    const Words use = words_with_arguments(preprocessor, sources.getImmediateExpansionRange(begin).getAsRange());
    if (use.size() < 3 || use[1].kind != tok::l_paren)
        return body;
    const IdentifierInfo *name = preprocessor.getIdentifierInfo(use[0].text);
    const MacroInfo *macro = preprocessor.getMacroDefinitionAtLoc(name, sources.getExpansionLoc(begin)).getMacroInfo();
    return macro ? substitute(body, *macro, arguments_in(use, macro->getNumParams())) : body;
}

} // namespace footpath
