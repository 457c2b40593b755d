#include "llvm/shim/body_hash.hpp"

#include <clang/AST/DeclCXX.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

using namespace clang;

namespace footpath
{

namespace
{

class Hasher
{
public:
    Hasher(const ASTContext &context, const Annotations &annotations) : context(context), annotations(annotations) {}

    void add_tree(const Stmt *node)
    {
        if (!node || annotations.is_statement(node) || isa<PredefinedExpr>(node))
            return;
        if (annotations.is_around(node)) {
            add_tree(cast<CallExpr>(node)->getArg(0));
            return;
        }
        // Marking adds these three.
        if (!isa<CompoundStmt, NullStmt, ImplicitCastExpr>(node))
            add_node(node);
        for (const Stmt *child : node->children())
            add_tree(child);
    }

    uint64_t result() const { return llvm::xxh3_64bits(llvm::arrayRefFromStringRef(bytes)); }

private:
    void add(uint64_t number) { bytes.append(reinterpret_cast<const char *>(&number), sizeof number); }

    // The preprocessor makes these up: __LINE__, __FILE__, __DATE__, and names that are pasted from them.
    bool is_made_up(SourceLocation at) const
    {
        const SourceManager &sources = context.getSourceManager();
        return at.isMacroID() && sources.isWrittenInScratchSpace(sources.getSpellingLoc(at));
    }

    void add_name(const ValueDecl *declaration)
    {
        if (const auto *enumerator = dyn_cast<EnumConstantDecl>(declaration))
            add(enumerator->getInitVal().getLimitedValue());
        if (declaration->getIdentifier() && !is_made_up(declaration->getLocation()))
            bytes += declaration->getName();
    }

    void add_literal(const Stmt *node)
    {
        if (const auto *integer = dyn_cast<IntegerLiteral>(node))
            add(integer->getValue().getLimitedValue());
        else if (const auto *character = dyn_cast<CharacterLiteral>(node))
            add(character->getValue());
        else if (const auto *real = dyn_cast<FloatingLiteral>(node))
            add(llvm::bit_cast<uint64_t>(real->getValueAsApproximateDouble()));
        else if (const auto *truth = dyn_cast<CXXBoolLiteralExpr>(node))
            add(truth->getValue());
        else if (const auto *string = dyn_cast<StringLiteral>(node))
            bytes += string->getBytes();
    }

    void add_node(const Stmt *node)
    {
        bytes += node->getStmtClassName();
        if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(node))
            if (Expr::EvalResult result; !size->isValueDependent() && size->EvaluateAsInt(result, context))
                add(result.Val.getInt().getLimitedValue());
        if (const auto *expression = dyn_cast<Expr>(node); expression && !expression->getType().isNull())
            if (const auto *builtin = expression->getType()->getAs<BuiltinType>())
                bytes += builtin->getName(context.getPrintingPolicy());
        if (const auto *binary = dyn_cast<BinaryOperator>(node))
            bytes += binary->getOpcodeStr();
        else if (const auto *unary = dyn_cast<UnaryOperator>(node))
            add(unary->getOpcode());
        else if (const auto *overloaded = dyn_cast<CXXOperatorCallExpr>(node))
            add(static_cast<uint64_t>(overloaded->getOperator()));
        else if (const auto *name = dyn_cast<DeclRefExpr>(node))
            add_name(name->getDecl());
        else if (const auto *member = dyn_cast<MemberExpr>(node))
            add_name(member->getMemberDecl());
        else if (node->children().empty() && !is_made_up(node->getBeginLoc()))
            add_literal(node);
    }

    const ASTContext &context;
    const Annotations &annotations;
    std::string bytes;
};

} // namespace

uint64_t body_hash(const FunctionDecl *function, const Annotations &annotations)
{
    Hasher hasher(function->getASTContext(), annotations);
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function))
        for (const CXXCtorInitializer *initializer : constructor->inits())
            hasher.add_tree(initializer->getInit());
    hasher.add_tree(function->getBody());
    return hasher.result();
}

} // namespace footpath
