#include "clang/body_text.hpp"

#include "clang/annotations.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

using namespace clang;

namespace footpath
{

namespace
{

class TextPrinter : public PrinterHelper
{
public:
    explicit TextPrinter(const ASTContext &context) : context(context), policy(context.getPrintingPolicy())
    {
        policy.AnonymousTagLocations = false;
        policy.TerseOutput = true;
        policy.Indentation = 0;
        // clang prints these without its helper, so they are printed apart.
        policy.SuppressInitializers = true;
    }

    void add(const Stmt *root)
    {
        if (root)
            root->printPretty(stream, this, policy, 0, "", &context);
        add_declared(root);
    }

    // Macros paste __LINE__ into the names of their variables and labels, so those are replaced by numbers.
    std::string finish() const
    {
        std::string result;
        for (StringRef rest = text; !pasted_names.empty() && !rest.empty();) {
            const StringRef word = rest.take_while([](char letter) { return llvm::isAlnum(letter) || letter == '_'; });
            const auto *pasted = llvm::find(pasted_names, word);
            const StringRef taken = rest.take_front(std::max<size_t>(word.size(), 1));
            result += pasted == pasted_names.end() ? taken : "#" + std::to_string(pasted - pasted_names.begin());
            rest = rest.drop_front(taken.size());
        }
        return pasted_names.empty() ? text : result;
    }

    bool handledStmt(Stmt *node, raw_ostream &out) override
    {
        if (const Stmt *inner = without_marks(node); inner != node) {
            inner->printPretty(out, this, policy, 0, "", &context);
            return true;
        }
        if (const auto *string = dyn_cast<StringLiteral>(node))
            return print_without_places(string, out);
        if (const auto *declarations = dyn_cast<DeclStmt>(node)) {
            for (const Decl *declaration : declarations->decls())
                print_declaration(declaration, out);
            return true;
        }
        // clang 19 cannot print the first of these, and prints an address for the second.
        if (const auto *embedded = dyn_cast<EmbedExpr>(node)) {
            out << embedded->getDataStringLiteral()->getBytes().substr(embedded->getStartingElementPos(),
                                                                       embedded->getDataElementCount());
            return true;
        }
        if (const auto *element = dyn_cast<PackIndexingExpr>(node)) {
            element->getPackIdExpression()->printPretty(out, this, policy, 0, "", &context);
            element->getIndexExpr()->printPretty(out, this, policy, 0, "", &context);
            return true;
        }
        return is_statement_mark(node) || (isa<IntegerLiteral>(node) && is_place(node->getBeginLoc()));
    }

private:
    // Each clang prints declarations in its own way, and some with an address. What their types mean is hashed where
    // they are used, but for the lengths of arrays.
    void print_declaration(const Decl *declaration, raw_ostream &out)
    {
        const auto *variable = dyn_cast<VarDecl>(declaration);
        const auto *alias = dyn_cast<TypedefNameDecl>(declaration);
        if (!variable && !alias)
            return;
        out << ' ' << cast<NamedDecl>(declaration)->getName() << ' ';
        const TypeSourceInfo *written = variable ? variable->getTypeSourceInfo() : alias->getTypeSourceInfo();
        for (const ArrayType *array = written ? written->getType()->getAsArrayTypeUnsafe() : nullptr; array;
             array = array->getElementType()->getAsArrayTypeUnsafe()) {
            if (const auto *fixed = dyn_cast<ConstantArrayType>(array))
                out << '[' << fixed->getZExtSize();
            else if (const auto *dependent = dyn_cast<DependentSizedArrayType>(array))
                add(dependent->getSizeExpr());
            else if (const auto *varying = dyn_cast<VariableArrayType>(array))
                add(varying->getSizeExpr());
        }
        if (const auto *parts = dyn_cast<DecompositionDecl>(declaration))
            for (const BindingDecl *part : parts->bindings())
                out << part->getName() << ',';
        if (variable)
            out << variable->isStaticLocal() << variable->hasExternalStorage()
                << (variable->getTLSKind() != VarDecl::TLS_None) << variable->getType()->isReferenceType();
        for (const Attr *attribute : declaration->attrs())
            if (!attribute->isImplicit())
                attribute->printPretty(out, policy);
    }

    void add_declared(const Stmt *node)
    {
        if (const auto *declarations = dyn_cast_or_null<DeclStmt>(node)) {
            for (const Decl *declaration : declarations->decls()) {
                add_name(dyn_cast<NamedDecl>(declaration));
                if (const auto *variable = dyn_cast<VarDecl>(declaration))
                    add(variable->getInit());
            }
        } else if (const auto *lambda = dyn_cast_or_null<LambdaExpr>(node)) {
            for (const Expr *capture : lambda->capture_inits())
                add_declared(capture);
        } else if (const auto *region = dyn_cast_or_null<CapturedStmt>(node)) {
            add_declared(region->getCapturedStmt());
        } else if (node) {
            if (const auto *label = dyn_cast<LabelStmt>(node))
                add_name(label->getDecl());
            for (const Stmt *child : node->children())
                add_declared(child);
        }
    }

    bool is_made_up(SourceLocation token) const
    {
        return token.isMacroID() && sources.isWrittenInScratchSpace(sources.getSpellingLoc(token));
    }

    void add_name(const NamedDecl *declaration)
    {
        if (declaration && declaration->getIdentifier() && is_made_up(declaration->getLocation()))
            pasted_names.insert(declaration->getName());
    }

    StringRef spelling_of(SourceLocation token) const
    {
        return Lexer::getSourceText(CharSourceRange::getTokenRange(sources.getSpellingLoc(token)), sources,
                                    context.getLangOpts());
    }

    // Whether it comes from __LINE__, __FILE__, __DATE__ or their like; not from # or ##, unless to quote its line.
    bool is_place(SourceLocation token) const
    {
        if (!is_made_up(token))
            return false;
        const unsigned line = sources.getPresumedLineNumber(token);
        while (sources.isMacroArgExpansion(token))
            token = sources.getImmediateSpellingLoc(token);
        const CharSourceRange maker = sources.getImmediateExpansionRange(token);
        return (maker.getBegin() == maker.getEnd() && spelling_of(maker.getBegin()).starts_with("__")) ||
               spelling_of(token) == "\"" + std::to_string(line) + "\"";
    }

    bool print_without_places(const StringLiteral *string, raw_ostream &out) const
    {
        const ArrayRef<SourceLocation> pieces(string->tokloc_begin(), string->tokloc_end());
        if (llvm::none_of(pieces, [&](SourceLocation piece) { return is_place(piece); }))
            return false;
        for (const SourceLocation piece : pieces)
            out << (is_place(piece) ? "" : spelling_of(piece));
        return true;
    }

    const ASTContext &context;
    const SourceManager &sources = context.getSourceManager();
    PrintingPolicy policy;
    std::string text;
    llvm::raw_string_ostream stream{text};
    llvm::SmallSetVector<StringRef, 4> pasted_names;
};

} // namespace

std::string body_text(const ASTContext &context, ArrayRef<const Stmt *> roots)
{
    TextPrinter printer(context);
    for (const Stmt *root : roots)
        printer.add(root);
    return printer.finish();
}

} // namespace footpath
