#include "clang/syntax.hpp"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/ExprConcepts.h>
#include <clang/AST/StmtCXX.h>

using namespace clang;

namespace footpath
{

Control control_of(const Stmt *node)
{
    if (const auto *branch = dyn_cast<IfStmt>(node))
        return {branch->getCond(), branch->getIfLoc(), branch->getThen(), branch->getElse()};
    if (const auto *loop = dyn_cast<WhileStmt>(node))
        return {loop->getCond(), loop->getWhileLoc(), loop->getBody()};
    if (const auto *loop = dyn_cast<DoStmt>(node))
        return {loop->getCond(), loop->getWhileLoc(), loop->getBody()};
    if (const auto *loop = dyn_cast<ForStmt>(node))
        return {loop->getCond(), loop->getForLoc(), loop->getBody()};
    if (const auto *loop = dyn_cast<CXXForRangeStmt>(node))
        return {loop->getCond(), loop->getForLoc(), loop->getBody()};
    if (const auto *choice = dyn_cast<SwitchStmt>(node))
        return {choice->getCond(), choice->getSwitchLoc(), choice->getBody()};
    if (const auto *choice = dyn_cast<AbstractConditionalOperator>(node))
        return {choice->getCond(), choice->getQuestionLoc()};
    return {};
}

bool is_loop(const Stmt *node)
{
    return isa<WhileStmt, DoStmt, ForStmt, CXXForRangeStmt>(node);
}

bool may_repeat(const Stmt *node)
{
    const auto *loop = dyn_cast<DoStmt>(node);
    const Expr *condition = loop ? loop->getCond()->IgnoreParenImpCasts() : nullptr;
    if (const auto *number = dyn_cast_or_null<IntegerLiteral>(condition))
        return !number->getValue().isZero();
    if (const auto *truth = dyn_cast_or_null<CXXBoolLiteralExpr>(condition))
        return truth->getValue();
    return is_loop(node);
}

const Stmt *without_attributes(const Stmt *statement)
{
    while (const auto *attributed = dyn_cast<AttributedStmt>(statement))
        statement = attributed->getSubStmt();
    return statement;
}

const Expr *without_negation(const Expr *condition, bool *is_negated)
{
    for (;;) {
        condition = condition->IgnoreImplicit()->IgnoreParens()->IgnoreImplicit();
        const auto *unary = dyn_cast<UnaryOperator>(condition);
        if (unary && unary->getOpcode() == UO_LNot) {
            condition = unary->getSubExpr();
            if (is_negated)
                *is_negated = !*is_negated;
        } else if (!isa<ParenExpr>(condition)) {
            return condition;
        }
    }
}

const BinaryOperator *as_logical(const Stmt *node)
{
    const auto *binary = dyn_cast<BinaryOperator>(node);
    return binary && binary->isLogicalOp() ? binary : nullptr;
}

Stmt *&last_child(Stmt *node)
{
    Stmt **last = nullptr;
    for (Stmt *&child : node->children())
        last = &child;
    return *last;
}

Stmt *labelled_by(const LabelDecl *label)
{
    Stmt *statement = label->getStmt();
    while (isa<LabelStmt>(statement))
        statement = last_child(statement);
    return statement;
}

static const Stmt *first_block_in(const Stmt *node)
{
    if (!node || isa<CompoundStmt>(node))
        return node;
    for (const Stmt *child : node->children())
        if (const Stmt *block = first_block_in(child))
            return block;
    return nullptr;
}

SourceLocation end_of_own_text(const Stmt *node)
{
    if (const auto *loop = dyn_cast<ForStmt>(node))
        return loop->getRParenLoc();
    if (const Control control = control_of(node); control.body)
        return isa<DoStmt>(node) || !control.condition ? node->getBeginLoc() : end_of_own_text(control.condition);
    const Stmt *block = first_block_in(node);
    const SourceLocation end = block ? block->getBeginLoc() : node->getEndLoc();
    return end.isValid() ? end : node->getBeginLoc();
}

bool is_opaque(const Stmt *node)
{
    if (const auto *directive = dyn_cast<OMPExecutableDirective>(node))
        return !directive->hasAssociatedStmt() || isa<OMPAtomicDirective, OMPLoopTransformationDirective>(directive);
    if (const auto *trait = dyn_cast<UnaryExprOrTypeTraitExpr>(node))
        return !trait->getTypeOfArgument()->isVariableArrayType();
    return isa<ConstantExpr, BlockExpr, PseudoObjectExpr, CapturedStmt, CXXNoexceptExpr, RequiresExpr>(node);
}

Stmt *innermost_loop(const OMPExecutableDirective *directive)
{
    const auto *loops = dyn_cast<OMPLoopBasedDirective>(directive);
    Stmt *innermost = nullptr;
    if (loops)
        OMPLoopBasedDirective::doForAllLoops(const_cast<Stmt *>(directive->getRawStmt()), true, loops->getLoopsNumber(),
                                             [&](unsigned, Stmt *loop) {
                                                 innermost = loop;
                                                 return false;
                                             });
    return innermost && is_loop(innermost) ? innermost : nullptr;
}

bool has_plain_block(const OMPExecutableDirective *directive)
{
    return isa<CompoundStmt>(directive->getRawStmt()) &&
           !isa<OMPLoopBasedDirective, OMPSectionsDirective, OMPParallelSectionsDirective>(directive);
}

bool runs_at_run_time(const Expr *initialiser, QualType type, ASTContext &context)
{
    if (!initialiser || initialiser->isInstantiationDependent() || type->isDependentType())
        return false;
    const auto *construction = dyn_cast<CXXConstructExpr>(initialiser->IgnoreImplicit());
    if (construction && construction->getConstructor()->isTrivial() && !construction->getNumArgs())
        return false;
    return !initialiser->isConstantInitializer(context, type->isReferenceType()) &&
           !initialiser->isEvaluatable(context);
}

} // namespace footpath
