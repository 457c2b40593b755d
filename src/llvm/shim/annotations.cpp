#include "llvm/shim/annotations.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/Builtins.h>

using namespace clang;

namespace footpath
{

FunctionDecl *Annotations::declare(unsigned builtin, QualType result, ArrayRef<QualType> parameters)
{
    const DeclarationName name(&context.Idents.get(context.BuiltinInfo.getName(builtin)));
    const QualType type = context.getFunctionType(result, parameters, FunctionProtoType::ExtProtoInfo());
    auto *function = FunctionDecl::Create(context, context.getTranslationUnitDecl(), {}, {}, name, type, nullptr,
                                          SC_Extern, false, false, true, ConstexprSpecKind::Constexpr);
    SmallVector<ParmVarDecl *, 2> variables;
    for (const QualType parameter : parameters) {
        variables.push_back(
            ParmVarDecl::Create(context, function, {}, {}, nullptr, parameter, nullptr, SC_None, nullptr));
        variables.back()->setScopeInfo(0, static_cast<unsigned>(variables.size()) - 1);
    }
    function->setParams(variables);
    function->setImplicit();
    function->addAttr(BuiltinAttr::CreateImplicit(context, builtin));
    function->addAttr(ConstAttr::CreateImplicit(context));
    return function;
}

FunctionDecl *Annotations::declare_annotation(QualType type)
{
    return declare(Builtin::BI__builtin_annotation, type, {type, context.getPointerType(context.CharTy.withConst())});
}

// Code generation sees the builtin. The constant evaluator does not know that one, and runs the body instead.
FunctionDecl *Annotations::annotation_of(QualType type)
{
    FunctionDecl *&function = annotations[type];
    if (function)
        return function;
    function = declare_annotation(type);
    Expr *name =
        DeclRefExpr::Create(context, {}, {}, function->getParamDecl(0), false, SourceLocation(), type, VK_LValue);
    Expr *value = ImplicitCastExpr::Create(context, type, CK_LValueToRValue, name, nullptr, VK_PRValue, {});
    Stmt *result = ReturnStmt::Create(context, {}, value, nullptr);
    function->setBody(CompoundStmt::Create(context, result, {}, {}, {}));
    return function;
}

Expr *Annotations::call(FunctionDecl *callee, ArrayRef<Expr *> arguments, SourceRange at)
{
    Expr *name = DeclRefExpr::Create(context, {}, {}, callee, false, at.getBegin(), callee->getType(), VK_LValue);
    Expr *pointer = ImplicitCastExpr::Create(context, context.getPointerType(callee->getType()),
                                             CK_FunctionToPointerDecay, name, nullptr, VK_PRValue, {});
    return CallExpr::Create(context, pointer, arguments, callee->getReturnType(), VK_PRValue, at.getEnd(), {});
}

Expr *Annotations::annotate(FunctionDecl *callee, Expr *value, SourceRange at, StringRef note)
{
    const QualType array = context.getStringLiteralArrayType(context.CharTy, static_cast<unsigned>(note.size()));
    Expr *literal = StringLiteral::Create(context, note, StringLiteralKind::Ordinary, false, array, at.getBegin());
    Expr *text = ImplicitCastExpr::Create(context, callee->getParamDecl(1)->getType(), CK_ArrayToPointerDecay, literal,
                                          nullptr, VK_PRValue, {});
    return call(callee, {value, text}, at);
}

Expr *Annotations::around(Expr *value, StringRef note)
{
    return annotate(annotation_of(value->getType().getCanonicalType().getUnqualifiedType()), value,
                    value->getSourceRange(), note);
}

// An annotation without a body is not folded away, and the constant evaluator never looks inside __builtin_assume.
Stmt *Annotations::statement(SourceLocation at, StringRef note)
{
    if (!assume) {
        assume = declare(Builtin::BI__builtin_assume, context.VoidTy, {context.BoolTy});
        bodiless = declare_annotation(context.BoolTy);
    }
    Expr *yes = CXXBoolLiteralExpr::Create(context, true, context.BoolTy, at);
    return call(assume, annotate(bodiless, yes, at, note), at);
}

static const Decl *callee_of(const Stmt *node)
{
    const auto *call = dyn_cast_or_null<CallExpr>(node);
    return call ? call->getCalleeDecl() : nullptr;
}

bool Annotations::is_around(const Stmt *node) const
{
    const auto *callee = dyn_cast_or_null<FunctionDecl>(callee_of(node));
    return callee && callee->isImplicit() && annotations.lookup(callee->getReturnType()) == callee;
}

bool Annotations::is_statement(const Stmt *node) const
{
    return assume && callee_of(node) == assume;
}

} // namespace footpath
